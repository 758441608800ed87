package openmeteo

import (
	"errors"
	"time"
)

// table maps the Unix time at which an hour starts to its figures.
type table map[int64]figures

type figures struct {
	chance, millimetres *float64
}

// hours copies out each hour that overlaps the time from start to end. A missing row is unknown.
func (t table) hours(start, end time.Time) []Hour {
	var hours []Hour
	for at := start.UTC().Truncate(time.Hour); at.Before(end); at = at.Add(time.Hour) {
		row := t[at.Unix()]
		hours = append(hours, Hour{Start: at, Chance: clone(row.chance), Millimetres: clone(row.millimetres)})
	}
	return hours
}

func clone(figure *float64) *float64 {
	if figure == nil {
		return nil
	}
	return new(*figure)
}

type answer struct {
	UTCOffset int     `json:"utc_offset_seconds"`
	Hourly    columns `json:"hourly"`
}

type columns struct {
	Time        []int64    `json:"time"`
	Chance      []*float64 `json:"precipitation_probability"`
	Millimetres []*float64 `json:"precipitation"`
}

func (c columns) table() (table, error) {
	const secondsPerHour = 3600
	count := len(c.Time)
	if count == 0 || len(c.Chance) != count || c.Millimetres != nil && len(c.Millimetres) != count {
		return nil, errors.New("the forecast's hourly figures are missing or do not match its times: check the forecast URL")
	}
	rows := make(table, count)
	for i, end := range c.Time {
		if end%secondsPerHour != 0 {
			return nil, errors.New("the forecast's times are not whole hours of GMT: check the forecast URL")
		}
		row := figures{chance: c.Chance[i]}
		if row.chance != nil && (*row.chance < 0 || *row.chance > 100) {
			row.chance = nil
		}
		if c.Millimetres != nil {
			row.millimetres = c.Millimetres[i]
		}
		rows[end-secondsPerHour] = row // A row describes the hour before its time.
	}
	return rows, nil
}
