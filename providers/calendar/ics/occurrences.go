package ics

// readMaster records the occurrences of a repeating event that no override replaces.
func (r *reading) readMaster(s *series, master *event) error {
	r.budget.startSeries()
	if err := r.budget.spend(len(s.overrides)); err != nil {
		return err
	}
	for _, run := range s.stretches(master, r.owner) {
		if run.model.free {
			continue
		}
		if master.zoneUnknown && !run.model.zoneUnknown {
			// The change inherits the master's times, and with them the doubt about their zone.
			doubted := *run.model
			doubted.doubt, doubted.zoneUnknown = master.doubt, true
			run.model = &doubted
		}
		if err := r.readStretch(s, master, run); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) readStretch(s *series, master *event, run stretch) error {
	listed := len(master.rules) + len(master.added) + len(master.excluded) + len(s.overrides)
	if err := r.budget.spend(listed); err != nil {
		return err
	}
	lasts := run.model.lengthIn(r.owner)
	// Starts outside this range cannot reach the window, whatever their zone.
	from := wall(r.window.from-max(lasts.approximate(), 0)) - run.shift - day
	to := wall(r.window.to-min(lasts.approximate(), 0)) - run.shift + day
	placed := placement{r, master, run, lasts, s.removals(master, r.owner)}
	placed.place(slot{start: master.start})
	for _, added := range master.added {
		placed.place(added)
	}
	for _, repeat := range master.rules {
		err := repeat.between(from, min(to, startOfYear(lastYear+2)), r.budget, func(w wall) {
			start := master.start
			if start.wall = w; !repeat.endsBefore(start, r.owner) {
				placed.place(slot{start: start})
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// placement puts the occurrences of one stretch into a reading.
type placement struct {
	*reading
	master  *event
	run     stretch
	lasts   length
	removed removals
}

func (p placement) place(occurrence slot) {
	start, first := occurrence.start, p.master.start
	if start.isDate && !first.isDate {
		start = moment{wall: start.wall + first.wall - first.wall.floor(day)}
	}
	z := first.zoneOr(p.owner)
	start.zone = start.zoneOr(z)
	original := start.instant(z)
	if original < p.run.originals.from || original >= p.run.originals.to || p.removed.has(start.wallIn(z), original) {
		return
	}
	lasts := p.lasts
	switch {
	case p.run.model != p.master:
		start = p.moved(start.wallIn(z), z)
	case occurrence.hasLength():
		lasts = occurrence.lengthIn(z)
	}
	p.occupy(p.run.model, start, lasts)
}

func (p placement) moved(original wall, z zone) moment {
	if p.run.model.start.isDate {
		return moment{wall: (original + p.run.shift).floor(day), isDate: true}
	}
	return moment{wall: original + p.run.shift, zone: z}
}
