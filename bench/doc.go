// Package bench compares assent with other ways of running the planner's reference flow, and
// measures it under load. It is a module of its own, which keeps the peers out of assent's go.mod.
//
//	cd bench && go test -bench . -benchtime 1x -timeout 2h
//
// docs/performance.md has the method and the figures.
package bench
