package orderscript

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/internal/demo/script"
)

// mention is a purchased item, with the words by which the customer named it.
type mention struct {
	orderbot.PurchasedItem
	order string
	by    []string
}

var (
	everything = regexp.MustCompile(`\b(everything|all (of )?(the |my )?items|(whole|entire) order|return (my |the )?order)\b`)
	numbers    = []string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}
	ofThe      = []string{"of", "the", "my"}
	linking    = append([]string{"for", "and", "with", "a"}, ofThe...)
)

// alike matches a word in the singular or the plural.
func alike(word string) func(string) bool {
	return func(other string) bool { return strings.TrimSuffix(word, "s") == strings.TrimSuffix(other, "s") }
}

func mentionsIn(words []string, orders []orderbot.Purchase) (all []mention) {
	for _, order := range orders {
		for _, item := range order.Items {
			by := slices.DeleteFunc(shop.Words(item.Name+" "+item.SKU), func(word string) bool {
				return slices.Contains(linking, word) || !slices.ContainsFunc(words, alike(word))
			})
			if len(by) > 0 {
				all = append(all, mention{item, order.OrderID, by})
			}
		}
	}
	return all
}

// itemsNamed returns the items that fit best in the latest message to name any. Two that fit
// the same words are ambiguous, unless only one is in the order last spoken of.
func (c *conversation) itemsNamed(orders []orderbot.Purchase) (named []mention, ambiguous bool) {
	var all []mention
	for i := 0; i < len(c.wish.messages) && len(all) == 0; i++ {
		all = mentionsIn(c.wish.messages[i], orders)
	}
	for i, m := range all {
		var beaten, tied bool
		for j, other := range all {
			if i != j && covers(other.by, m.by) {
				beaten = beaten || !covers(m.by, other.by) || other.order == c.order && m.order != c.order
				tied = tied || other.order == m.order || m.order != c.order
			}
		}
		if !beaten {
			named, ambiguous = append(named, m), ambiguous || tied
		}
	}
	return named, ambiguous
}

func covers(words, others []string) bool {
	return !slices.ContainsFunc(others, func(word string) bool { return !slices.Contains(words, word) })
}

func (c *conversation) proposeReturn(orders []orderbot.Purchase) script.Step {
	named, ambiguous := c.itemsNamed(orders)
	whole := len(named) == 0 && everything.MatchString(strings.Join(slices.Concat(c.wish.messages...), " "))
	if whole {
		named = allLeft(orders, cmp.Or(c.wish.order, c.order))
	}
	switch {
	case len(named) == 0 || ambiguous:
		c.wish.lacksItem = true
		return script.Say("Which item would you like to return? Give its name or SKU, and its order.\n", listOrders(orders))
	case slices.ContainsFunc(named, func(m mention) bool { return m.order != named[0].order }):
		c.wish.lacksItem = true
		return script.Say("Those are from different orders, and a return covers one. Which item shall we start with?")
	case c.wish.reason == "":
		return script.Say("Why are you returning it: is it defective, the wrong item, not as described or late, or have you changed your mind?")
	}
	arguments := orderbot.ReturnArguments{OrderID: named[0].order, Method: cmp.Or(c.wish.method, shop.OriginalPayment)}
	for _, item := range named {
		quantity := c.quantityOf(item, whole)
		if quantity == 0 {
			return script.Say(fmt.Sprintf("How many of the %s? You have %d.", item.Name, item.Quantity-item.Returned))
		}
		arguments.Items = append(arguments.Items, orderbot.ReturnItem{ItemID: item.ItemID, Quantity: quantity, Reason: c.wish.reason})
	}
	return script.Propose("", orderbot.ReturnTool, arguments)
}

func allLeft(orders []orderbot.Purchase, id string) (left []mention) {
	for _, order := range orders {
		for _, item := range order.Items {
			if order.OrderID == id && item.Returned < item.Quantity {
				left = append(left, mention{PurchasedItem: item, order: id})
			}
		}
	}
	return left
}

// quantityOf takes a number that stands before the item's name, or that is a message by itself,
// and so not the one in "broke after two days". It returns 0 if the customer has to say.
func (c *conversation) quantityOf(item mention, whole bool) int {
	left := max(1, item.Quantity-item.Returned)
	for _, message := range c.wish.messages {
		if found := bareCount.FindStringSubmatch(strings.Join(message, " ")); found != nil {
			return countIn(found[1], left)
		}
		words := slices.DeleteFunc(slices.Clone(message), func(word string) bool { return slices.Contains(ofThe, word) })
		name := slices.IndexFunc(words, func(word string) bool { return slices.ContainsFunc(item.by, alike(word)) })
		if name > 0 && countIn(words[name-1], left) > 0 {
			return countIn(words[name-1], left)
		}
	}
	if whole || left == 1 {
		return left
	}
	return 0
}

func countIn(word string, all int) int {
	if count, err := strconv.Atoi(word); err == nil && len(word) <= 4 { // A longer number is a SKU.
		return count
	} else if word == "all" || word == "both" {
		return all
	}
	return slices.Index(numbers, word) + 1
}
