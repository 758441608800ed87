package demo

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/apps/orderbot/sqlshop"
	"github.com/assent/assent/schemas"
)

// The messages that the sample shop is made for.
const (
	LateOrderMessage = "My order ORD-78234 hasn't arrived yet. Where is it?"
	ReturnMessage    = "I want to return the headphones from that order. They broke after two days."
	StockMessage     = "Is the Sony WH-1000XM5 in stock near 94102?"
)

const rememberedCustomers = 1 << 16

// sampleShop gives every user the same sample orders, each in a tenant of their own.
type sampleShop struct {
	ownReader
	store *sqlshop.Shop
	// datedOn says on which day a customer's samples were last dated.
	datedOn *lru.Cache[shop.Account, shop.Date]
}

// SampleShop returns a shop that puts sample records in the store as they are first needed.
// Their dates move with the calendar, while returns, discounts and stock stay as they were left.
func SampleShop(store *sqlshop.Shop) shop.Shop {
	datedOn, _ := lru.New[shop.Account, shop.Date](rememberedCustomers) // The size is positive.
	return sampleShop{ownReader: ownReader{store}, store: store, datedOn: datedOn}
}

func today() shop.Date { return shop.DateOf(time.Now().UTC()) }

func ownTenant(account shop.Account) shop.Account {
	return shop.Account{Tenant: schemas.Digest(account.Tenant, account.ID)[:32], ID: sampleCustomer}
}

func (s sampleShop) seedCatalogue(ctx context.Context) error {
	found, err := s.store.Products(ctx, shop.Search{SKUs: []string{headphones}, Limit: 1})
	if err != nil || len(found) > 0 {
		return err
	}
	return s.store.Load(ctx, sampleCatalogue(today()))
}

// Customer seeds the account. OrderBot reads the customer before any of their orders.
func (s sampleShop) Customer(ctx context.Context, account shop.Account) (shop.Customer, error) {
	own, day := ownTenant(account), today()
	if last, _ := s.datedOn.Get(own); last != day {
		if err := s.seedCatalogue(ctx); err != nil {
			return shop.Customer{}, err
		}
		if err := s.store.Load(ctx, sampleOrders(own.Tenant, day)); err != nil {
			return shop.Customer{}, err
		}
		s.datedOn.Add(own, day)
	}
	return s.store.Customer(ctx, own)
}

func (s sampleShop) Products(ctx context.Context, search shop.Search) ([]shop.Product, error) {
	if err := s.seedCatalogue(ctx); err != nil {
		return nil, err
	}
	return s.store.Products(ctx, search)
}

func (s sampleShop) Commit(ctx context.Context, account shop.Account, operationID string, decide func(shop.Reader) (shop.Change, error)) (shop.Record, error) {
	return s.store.Commit(ctx, ownTenant(account), operationID, func(tx shop.Reader) (shop.Change, error) { return decide(ownReader{tx}) })
}

func (s sampleShop) Committed(ctx context.Context, account shop.Account, operationID string) (shop.Record, error) {
	return s.store.Committed(ctx, ownTenant(account), operationID)
}

// ownReader reads each user's own tenant.
type ownReader struct{ shop.Reader }

func (r ownReader) Customer(ctx context.Context, account shop.Account) (shop.Customer, error) {
	return r.Reader.Customer(ctx, ownTenant(account))
}

func (r ownReader) Order(ctx context.Context, account shop.Account, id string) (shop.Order, error) {
	return r.Reader.Order(ctx, ownTenant(account), id)
}

func (r ownReader) Orders(ctx context.Context, account shop.Account, skip, limit int) ([]shop.Order, error) {
	return r.Reader.Orders(ctx, ownTenant(account), skip, limit)
}
