package orderscript

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/internal/demo/script"
)

// maxFollowUps is how many earlier messages a request draws on.
const maxFollowUps = 8

type topic string

const (
	tracking  topic = "tracking"
	returning topic = "returning"
	stock     topic = "stock"
	account   topic = "account"
	discounts topic = "discounts"
	// beyond is what OrderBot has no tool for.
	beyond topic = "beyond"
)

// wish is what the customer has asked for. A field that they have not given is empty.
type wish struct {
	topic       topic
	order, code string
	// refersBack means that, with no order named, the last one is meant.
	refersBack, history bool
	product, zip        string
	reason              shop.Reason
	method              shop.Method
	// messages holds the words of each, the latest first, in which to look for items.
	messages [][]string
	// lacksItem means that the script has asked which item is meant.
	lacksItem bool
}

var (
	topics = []script.Phrase[topic]{
		script.Means(beyond, `cancel|(change|update) (my |the )?(\w+ )?address|return policy|place an order`),
		script.Means(tracking, `(where|status|track)\b.*\b(return|refund|label|replacement)`),
		script.Means(returning, `return|returning|refund|exchange|replace|money back|send (\w+ ){0,4}back`),
		script.Means(discounts, `discounts?|promos?|promotions?|coupons?|offers?|redeem|apply|(use|spend) (my |\d+ )?points|points-\d+`),
		script.Means(stock, `in stock|out of stock|available|availability|inventory|do you (have|sell|carry)`),
		script.Means(account, `my (account|orders|purchases)|points|tier|loyalty|(purchase|order) history|how much (store )?credit`),
		script.Means(tracking, `where is|where['’]?s|where are|status|track|tracking|(hasn['’]?t|has not|not) (\w+ )?(arrived|come)|when will|delayed|is late`),
	}
	reasons = []script.Phrase[shop.Reason]{
		script.Means(shop.ChangedMind, `(not|isn['’]?t|aren['’]?t) (broken|defective|faulty|damaged)`),
		script.Means(shop.Defective, `broke|broken|defective|faulty|damaged|cracked|stopped working|(not|doesn['’]?t|don['’]?t|won['’]?t) (work|working|charge|turn on)`),
		script.Means(shop.WrongItem, `wrong`),
		script.Means(shop.NotAsDescribed, `as described|as pictured|as advertised`),
		script.Means(shop.ChangedMind, `changed? (of |my )?mind|(don['’]?t|do not|no longer) (want|need|like)`),
		script.Means(shop.ArrivedLate, `late`),
	}
	methods = []script.Phrase[shop.Method]{
		script.Means(shop.OriginalPayment, `(not|no) (an? )?(store credit|exchange|replacement)`),
		script.Means(shop.StoreCredit, `store credit`),
		script.Means(shop.Exchange, `exchange|replace|replacement`),
		script.Means(shop.OriginalPayment, `refund|money back|original payment`),
	}

	orderNumber = regexp.MustCompile(`\b(?:(ord|exc)[- ]?|order (?:number |no\.? )?#?)(\d{3,18})\b`)
	zipCode     = regexp.MustCompile(`\b(?:near|zip|code|in|to|around) (?:is )?(\d{5})\b`)
	typedCode   = regexp.MustCompile(`\b(?:apply|use|code|coupon) (?:the )?(?:code )?([a-z][a-z-]*\d[a-z0-9-]*)`)
	somePoints  = regexp.MustCompile(`\b(?:(\d+) points|points-(\d+))\b`)
	otherThing  = regexp.MustCompile(`\b(my|the) `)
	thatOne     = regexp.MustCompile(`\b(it|that|this|the order)\b`)
	scans       = regexp.MustCompile(`\b(history|scans?|details)\b`)
	bareCount   = regexp.MustCompile(`^\W*(?:just |only )?(\d+|all|both|` + strings.Join(numbers, "|") + `)(?: of them)?(?:,? please)?\W*$`)
	shortAnswer = regexp.MustCompile(`^\W*(?:\w+\W*){1,8}$`)

	stockFiller = shop.Words(`hi hello hey also and is are the a an any some it they them that this these those do does you have has got sell carry
		can could would will i I'd I'm we me my like to know if whether check tell see please thanks what about how many there still currently
		right now in out of stock available availability inventory near nearby around at for zip code warehouse store area want buy pickup`)
)

// understand reads a message, which may start a request or add to the one in hand.
func understand(message string, inHand wish) (w wish, understood bool) {
	text := strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(message), " ")), "my card", "original payment")
	w = read(text)
	addsDetail := w.order != "" || w.reason != "" || w.method != "" || bareCount.MatchString(text) || inHand.lacksItem && shortAnswer.MatchString(text)
	switch {
	case w.topic == beyond:
		return w, false
	case inHand.topic == returning && (w.topic == "" && addsDetail || w.topic == returning && w.order == "" && !otherThing.MatchString(text)):
		w.topic, w.messages = returning, slices.Concat(w.messages, inHand.messages[:min(len(inHand.messages), maxFollowUps)])
		w.order, w.reason, w.method = cmp.Or(w.order, inHand.order), cmp.Or(w.reason, inHand.reason), cmp.Or(w.method, inHand.method)
	case w.topic == "" && inHand.topic == discounts && (w.order != "" || w.code != ""):
		w.topic, w.code = discounts, cmp.Or(w.code, inHand.code)
	case w.topic == "" && w.code != "":
		w.topic = discounts
	case w.topic == "" && w.order != "":
		w.topic = tracking
	}
	return w, w.topic != ""
}

func read(text string) wish {
	w := wish{
		topic: script.Meaning(text, topics), reason: script.Meaning(text, reasons), method: script.Meaning(text, methods),
		history: scans.MatchString(text), refersBack: thatOne.MatchString(text) || !otherThing.MatchString(text),
	}
	if found := orderNumber.FindStringSubmatch(text); found != nil {
		w.order = strings.ToUpper(cmp.Or(found[1], "ord")) + "-" + found[2]
		text = orderNumber.ReplaceAllString(text, "order")
	}
	if found := zipCode.FindStringSubmatch(text); found != nil {
		w.zip, text = found[1], strings.Replace(text, found[1], "", 1)
	}
	if found := somePoints.FindStringSubmatch(text); found != nil {
		w.code = shop.PointsPrefix + found[1] + found[2]
	} else if found := typedCode.FindStringSubmatch(text); found != nil {
		w.code = strings.ToUpper(found[1])
	}
	w.messages = [][]string{shop.Words(text)}
	w.product = strings.Join(slices.DeleteFunc(shop.Words(text), func(word string) bool { return slices.Contains(stockFiller, word) }), " ")
	return w
}
