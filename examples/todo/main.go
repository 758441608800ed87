// Todo keeps a to-do list as files in the working folder, with one read and one confirmed write.
package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/cli"
)

func main() {
	type task struct {
		Title string `json:"title" jsonschema:"What is to be done" pattern:"^[A-Za-z0-9 ]{1,80}$"`
	}
	list := agent.Read("list_tasks", "Call to see what is to be done. Returns one file name per task.", func(context.Context, agent.User, struct{}) ([]string, error) {
		return filepath.Glob("*.todo")
	})
	add := agent.Write[task, string]{
		Name: "add_task", Description: "Call when the user wants a new task. Returns its file name.",
		Propose: func(_ context.Context, _ agent.User, t task) (agent.Draft, error) {
			return agent.Draft{Summary: "Add the task: " + t.Title}, nil
		},
		Execute: func(_ context.Context, _ agent.Operation, t task) (string, error) {
			return t.Title + ".todo", os.WriteFile(t.Title+".todo", nil, 0o600)
		},
	}
	cli.Main(cli.FromAgent(agent.Agent{Name: "todo", Prompt: "Keep the user's to-do list.", Tools: []agent.Tool{list, add}}))
}
