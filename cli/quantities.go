package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// count is a whole number above zero, or zero if none was given.
type count int

func (c *count) Set(text string) error {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < 1 {
		return fmt.Errorf("%q is not valid: use a whole number, 1 or more", text)
	}
	*c = count(n)
	return nil
}

func (c *count) String() string { return strconv.Itoa(int(*c)) }
func (*count) Type() string     { return "count" }

// amount is money above zero, or zero if none was given.
type amount float64

func (a *amount) Set(text string) error {
	value, ok := parseAmount(text)
	if !ok || value == 0 {
		return fmt.Errorf("%q is not valid: use a number above 0 with no currency sign, such as 0.50", text)
	}
	*a = amount(value)
	return nil
}

func parseAmount(text string) (value float64, ok bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return value, err == nil && value >= 0 && !math.IsInf(value, 0)
}

func (a *amount) String() string { return strconv.FormatFloat(float64(*a), 'f', -1, 64) }
func (*amount) Type() string     { return "amount" }

// duration is a short time above zero, or zero if none was given.
type duration time.Duration

func (d *duration) Set(text string) error {
	value, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if err != nil || value <= 0 {
		return fmt.Errorf("%q is not valid: use a time above 0 with its unit, such as 30s or 5m", text)
	}
	*d = duration(value)
	return nil
}

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (*duration) Type() string { return "time" }

// period is a long duration.
type period struct {
	text     string
	duration time.Duration
	// allowMinutes is off where "6m" may have been meant as months, and too short a period does harm.
	allowMinutes bool
}

const (
	day           = 24 * time.Hour
	year          = 365 * day
	longestPeriod = 200 * year
)

var periodUnits = map[string]time.Duration{
	"m": time.Minute, "min": time.Minute, "minutes": time.Minute, "h": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"d": day, "day": day, "days": day, "y": year, "year": year, "years": year,
}

func (p *period) Set(text string) error {
	typed := strings.ToLower(strings.TrimSpace(text))
	number := strings.TrimRightFunc(typed, unicode.IsLetter)
	units, valid := parseAmount(number)
	unit, least, allowed := periodUnits[typed[len(number):]], time.Hour, "1h to 200y: give hours"
	if p.allowMinutes {
		least, allowed = time.Minute, "1m to 200y: give minutes, hours"
	}
	length := units * float64(unit)
	if !valid || unit < least || length < float64(least) || length > float64(longestPeriod) {
		return fmt.Errorf("%q is not a period from %s, days or years, such as 72h, 90d or 10y", text, allowed)
	}
	p.text, p.duration = text, time.Duration(length)
	return nil
}

func (p *period) String() string { return p.text }
func (*period) Type() string     { return "period" }
