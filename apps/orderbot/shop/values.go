package shop

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Cents is an amount of money in US cents. It is never negative.
type Cents int64

// String writes the amount as "$1249.00".
func (c Cents) String() string { return fmt.Sprintf("$%d.%02d", c/100, c%100) }

// Share returns part/whole of the amount, rounded down. part is from 0 to whole, which is not 0.
func (c Cents) Share(part, whole int64) Cents {
	high, low := bits.Mul64(uint64(c), uint64(part))
	share, _ := bits.Div64(high, low, uint64(whole))
	return Cents(share)
}

// Date is a day, written as 2026-07-18, so that dates compare as text. It is empty if unknown.
type Date string

// DateOf returns the day that t shows.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// Add returns the date that many days later, or "" if d is not a date.
func (d Date) Add(days int) Date {
	day, err := time.Parse(time.DateOnly, string(d))
	if err != nil {
		return ""
	}
	return DateOf(day.AddDate(0, 0, days))
}

// Tier is a level of the loyalty programme.
type Tier string

// The tiers, from the lowest.
const (
	Standard Tier = "standard"
	Silver   Tier = "silver"
	Gold     Tier = "gold"
)

var tiers = []Tier{Standard, Silver, Gold}

// AtLeast reports whether t is the other tier or above it. Every tier is at least "".
func (t Tier) AtLeast(other Tier) bool { return slices.Index(tiers, t) >= slices.Index(tiers, other) }

// Words splits text for searching, at spaces, and keeps only letters and digits, in lower case.
func Words(text string) []string {
	return strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsSpace(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text))
}
