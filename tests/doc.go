// Package tests holds whole conversations on a real Temporal server. They share one test binary,
// because linking the server is slow.
package tests
