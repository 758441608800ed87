package openai_test

import (
	"fmt"
	"log"

	"github.com/assent/assent/providers/openai"
)

func ExampleNew() {
	model, err := openai.New(openai.Config{Model: "qwen3", BaseURL: "http://localhost:11434/v1"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Name())

	_, err = openai.New(openai.Config{Model: "gpt-6-astra"})
	fmt.Println(err)
	// Output:
	// qwen3
	// openai: api.openai.com needs an API key, and none is set
}
