package concierge

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/internal/sqlitefile"
	"github.com/assent/assent/schemas"
)

// MaxProviders keeps a listing within the size of a tool's result.
const MaxProviders = 50

const schema = `
CREATE TABLE IF NOT EXISTS bookings (confirmation TEXT PRIMARY KEY, owner TEXT, provider TEXT, starts INTEGER, ends INTEGER, booking TEXT);
CREATE INDEX IF NOT EXISTS bookings_by_provider ON bookings (provider, ends);
CREATE INDEX IF NOT EXISTS bookings_by_owner ON bookings (owner, ends);
CREATE TABLE IF NOT EXISTS operations (id TEXT PRIMARY KEY, outcome TEXT)`

// Booking is an appointment. Its times are on the provider's clock.
type Booking struct {
	Confirmation string    `json:"confirmation_number"`
	Service      Service   `json:"service_type"`
	ProviderID   string    `json:"provider_id"`
	Provider     string    `json:"provider"`
	StartsAt     time.Time `json:"starts_at"`
	EndsAt       time.Time `json:"ends_at"`
	Timezone     string    `json:"timezone"`
	CustomerID   string    `json:"customer_id"`
	Notes        string    `json:"notes,omitempty"`
}

// Diary holds the providers, and their bookings in a SQLite file that processes on one machine may share.
type Diary struct {
	providers []provider
	db        *sql.DB
}

// NewDiary checks the providers. The file is not touched before the first use.
func NewDiary(path string, providers []Provider) (*Diary, error) {
	if len(providers) > MaxProviders {
		return nil, fmt.Errorf("there are %d providers: keep at most %d", len(providers), MaxProviders)
	}
	d := &Diary{}
	for i, given := range providers {
		checked, err := given.check()
		if _, taken := d.provider(given.ID); taken {
			err = errors.New("another has the same id: change one")
		}
		if err != nil {
			return nil, fmt.Errorf("provider %d (%q): %w", i+1, given.ID, err)
		}
		d.providers = append(d.providers, checked)
	}
	d.db = sqlitefile.Open(path, 1)
	return d, nil
}

// Close releases the file.
func (d *Diary) Close() error { return d.db.Close() }

func (d *Diary) provider(id string) (provider, bool) {
	if i := slices.IndexFunc(d.providers, func(p provider) bool { return p.ID == id }); i >= 0 {
		return d.providers[i], true
	}
	return provider{}, false
}

// page is the diary as one user has it open, to the exclusion of all others.
type page struct {
	tx    *sql.Tx
	owner string
}

// inDiary runs work in a transaction, which is committed if it succeeds.
func inDiary[T any](ctx context.Context, d *Diary, user agent.User, work func(page) (T, error)) (result T, err error) {
	tx, err := d.db.BeginTx(ctx, nil)
	if err != nil {
		return result, err
	}
	defer func() { _ = tx.Rollback() }() // It fails after a commit.
	if _, err := tx.ExecContext(ctx, schema); err != nil {
		return result, err
	}
	if result, err = work(page{tx, schemas.Digest(user.Tenant, user.ID)}); err != nil {
		return result, err
	}
	return result, tx.Commit()
}

// upcoming returns the user's bookings that have not started, the earliest first.
func (p page) upcoming(ctx context.Context, now time.Time) ([]Booking, error) {
	return p.bookings(ctx, `owner = $1 AND ends > $2 AND starts > $2`, p.owner, now.Unix())
}

// inTheWay returns the provider's bookings, and the user's own, that overlap a span.
func (p page) inTheWay(ctx context.Context, providerID string, s span) ([]Booking, error) {
	return p.bookings(ctx, `(provider = $1 OR owner = $2) AND ends > $3 AND starts < $4`, providerID, p.owner, s.from.Unix(), s.until.Unix())
}

func (p page) bookings(ctx context.Context, where string, arguments ...any) ([]Booking, error) {
	return queryJSON[[]Booking](ctx, p, `SELECT json_group_array(json(booking) ORDER BY starts) FROM bookings WHERE `+where, arguments...)
}

// outcome returns that of an operation, or [agent.ErrAbsent].
func (p page) outcome(ctx context.Context, operationID string) (Outcome, error) {
	outcome, err := queryJSON[Outcome](ctx, p, `SELECT outcome FROM operations WHERE id = $1`, operationID)
	if errors.Is(err, sql.ErrNoRows) {
		err = agent.ErrAbsent
	}
	return outcome, err
}

func queryJSON[T any](ctx context.Context, p page, query string, arguments ...any) (value T, err error) {
	var text []byte
	if err = p.tx.QueryRowContext(ctx, query, arguments...).Scan(&text); err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}

// record stores an operation with its effect: the booking as it now stands, or gone.
func (p page) record(ctx context.Context, operationID string, outcome Outcome) error {
	encoded, err := json.Marshal(outcome)
	if err != nil {
		return err
	}
	_, err = p.tx.ExecContext(ctx, `
		INSERT INTO operations VALUES ($1, $2);
		DELETE FROM bookings WHERE confirmation = $3 AND owner = $4;
		INSERT INTO bookings SELECT $3, $4, $5, $6, $7, $2 -> 'booking' WHERE $8`,
		operationID, string(encoded), outcome.Booking.Confirmation, p.owner,
		outcome.Booking.ProviderID, outcome.Booking.StartsAt.Unix(), outcome.Booking.EndsAt.Unix(), outcome.Status != Cancelled)
	return err
}
