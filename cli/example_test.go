package cli_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/cli"
)

type sum struct {
	A int `json:"a" jsonschema:"The first number"`
	B int `json:"b" jsonschema:"The second number"`
}

var calculator = agent.Agent{Name: "calculator", Prompt: "Do sums.", Tools: []agent.Tool{
	agent.Read("add", "Call to add two numbers. Returns their sum.", func(_ context.Context, _ agent.User, s sum) (int, error) { return s.A + s.B, nil }),
}}

// This is a whole program, with chat, serve, trace and the other commands.
func ExampleMain() {
	cli.Main(cli.FromAgent(calculator))
}

func ExampleRun() {
	data, err := os.MkdirTemp("", "calculator")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(data)

	args := []string{"call", "add", `{"a": 2, "b": 3}`, "--data", data}
	fmt.Println("exit code", cli.Run(context.Background(), args, strings.NewReader(""), os.Stdout, os.Stderr, cli.FromAgent(calculator)))
	// Output:
	// 5
	// exit code 0
}
