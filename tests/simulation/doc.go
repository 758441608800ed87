// Package simulation holds a seeded simulation of whole conversations under faults. The client,
// the workflow, the activities and Temporal's SDK are real; the Temporal service and the clock are
// models. docs/guarantees.md says how to run it and what it cannot show.
package simulation
