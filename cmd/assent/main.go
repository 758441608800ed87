// Command assent runs the agents that ship with assent. Start with `assent chat --demo`.
package main

import "github.com/assent/assent/cli"

func main() {
	forecasts := new(forecastSetup)
	cli.Main(plannerApp(forecasts), orderbotApp(), conciergeApp(forecasts))
}
