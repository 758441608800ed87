// Command assent runs the agents that ship with assent. Start with `assent chat --demo`.
package main

import "github.com/assent/assent/cli"

func main() { cli.Main(plannerApp(), orderbotApp(), conciergeApp()) }
