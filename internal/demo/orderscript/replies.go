package orderscript

import (
	"fmt"
	"strings"
	"time"

	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/internal/demo/script"
)

func day(date shop.Date) string {
	parsed, _ := time.Parse(time.DateOnly, string(date)) // The shop has checked it.
	return parsed.Format("Mon 2 Jan")
}

func stage(order orderbot.Purchase) string { return strings.ReplaceAll(string(order.Status), "_", " ") }

func counted(quantity int, name string) string {
	if quantity == 1 {
		return name
	}
	return fmt.Sprintf("%d × %s", quantity, name)
}

func tellStatus(status orderbot.OrderStatus) script.Step {
	var apology, lines string
	for _, shipment := range status.Shipments {
		if shipment.Late && shipment.DeliveredOn == "" {
			apology = "I am sorry for the delay."
		}
		lines += "\n- " + describeShipment(shipment, status.Items)
	}
	for _, r := range status.Returns {
		lines += fmt.Sprintf("\n- Return %s: %s Label: %s", r.ID, r.Timeline, r.Label)
	}
	return script.Say(apology, fmt.Sprintf("Order %s, placed %s for %s, is %s.\n", status.OrderID, day(status.PlacedOn), status.Total, stage(status.Purchase)), lines)
}

func describeShipment(shipment orderbot.Tracked, items []orderbot.PurchasedItem) string {
	var contents []string
	for _, item := range items {
		if quantity := shipment.Contents[item.ItemID]; quantity > 0 {
			contents = append(contents, counted(quantity, item.Name))
		}
	}
	text := fmt.Sprintf("%s (%s %s): ", strings.Join(contents, ", "), shipment.Carrier, shipment.Tracking)
	switch {
	case shipment.DeliveredOn != "":
		text += "delivered " + day(shipment.DeliveredOn) + "."
	case shipment.EstimatedOn != "":
		text += "expected " + day(shipment.EstimatedOn) + "."
	default:
		text += "the carrier gives no estimate."
	}
	if shipment.Late {
		text += " It was promised by " + day(shipment.PromisedBy) + "."
	}
	if shipment.Location != "" && shipment.DeliveredOn == "" {
		text += " Last seen in " + shipment.Location + "."
	}
	for _, exception := range shipment.Exceptions {
		text += " " + strings.TrimSuffix(exception, ".") + "."
	}
	for _, scan := range shipment.History {
		text += strings.TrimSuffix(fmt.Sprintf("\n  - %s: %s, %s", scan.At.Format("Mon 2 Jan 15:04 MST"), scan.Status, scan.Location), ", ")
	}
	return text
}

func listOrders(orders []orderbot.Purchase) (lines string) {
	for _, order := range orders {
		var items []string
		for _, item := range order.Items {
			items = append(items, counted(item.Quantity, item.Name))
		}
		lines += fmt.Sprintf("\n- %s, %s, %s, %s: %s", order.OrderID, day(order.PlacedOn), order.Total, stage(order), strings.Join(items, ", "))
	}
	return lines
}

func tellAccount(s orderbot.Standing) script.Step {
	heading := "Your latest orders:\n"
	if len(s.Orders) == 0 {
		heading = "You have no orders."
	}
	return script.Say(fmt.Sprintf("You are in the %s tier, with %d points and %s of store credit.", s.Tier, s.Points, s.StoreCredit), heading, listOrders(s.Orders))
}

func tellInventory(inventory orderbot.Inventory, zip string) script.Step {
	var paragraphs []string
	for _, product := range inventory.Products {
		paragraphs = append(paragraphs, describeStock(product, zip))
	}
	if inventory.MoreMatches {
		paragraphs = append(paragraphs, "More products match: give more of the name to see them.")
	}
	return script.Say(strings.Join(paragraphs, "\n\n"))
}

func describeStock(product orderbot.Availability, zip string) string {
	text := fmt.Sprintf("%s (%s) is in stock: %d in all.", product.Name, product.Price, product.InStock)
	if product.InStock == 0 {
		text = fmt.Sprintf("%s (%s) is out of stock.", product.Name, product.Price)
	} else if product.LowStock {
		text += " Stock is low."
	}
	if zip != "" && len(product.Warehouses) > 1 {
		text += " Nearest to " + zip + " first:"
	}
	text += "\n"
	for _, held := range product.Warehouses {
		text += fmt.Sprintf("\n- %s: %d", held.Warehouse, held.Quantity)
		if held.RestockOn != "" {
			text += ", with more due " + day(held.RestockOn)
		}
	}
	for _, other := range product.Alternatives {
		text += fmt.Sprintf("\n- Alternative: %s (%s), %d in stock", other.Name, other.Price, other.InStock)
	}
	return text
}

func tellOffers(offers orderbot.Offers) script.Step {
	if len(offers.Offers) == 0 {
		return script.Say(fmt.Sprintf("No promotion or redemption of points fits order %s.", offers.OrderID))
	}
	var lines string
	for _, offer := range offers.Offers {
		lines += fmt.Sprintf("\n- %s (%s): %s off, for a total of %s", offer.Code, offer.Name, offer.Saving, offer.NewTotal)
	}
	return script.Say(fmt.Sprintf("Order %s can take one of these. Say, for example, \"apply %s\".\n", offers.OrderID, offers.Offers[0].Code), lines)
}

func tellOutcome(outcome orderbot.Outcome) script.Step {
	switch {
	case outcome.Return != nil:
		return script.Say("Your return is "+outcome.Return.ID+".", outcome.Return.Timeline)
	case outcome.Discount != nil:
		return script.Say(fmt.Sprintf("The total of order %s is now %s.", outcome.OrderID, outcome.Discount.NewTotal))
	default:
		return script.Say("The result does not say what was done. Ask me for the order to see how it stands.")
	}
}
