package tests
const victimVariable = "X"
func runVictim() error { return nil }
