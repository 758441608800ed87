package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/webhook"
	"github.com/assent/assent/schemas"
)

// tuning holds the flags of the commands that may run the worker. Each applies to every agent.
type tuning struct {
	flags            *pflag.FlagSet
	budget           agent.Budget
	prices           []string
	webhooks         []string
	modelConcurrency count
	toolConcurrency  []string
}

func (t *tuning) register() {
	t.flags = pflag.NewFlagSet("worker", pflag.ContinueOnError)
	limit := func(value pflag.Value, name, usage string, byDefault any) {
		t.flags.Var(value, name, fmt.Sprintf("%s (default %v)", usage, byDefault))
	}
	b, defaults := &t.budget, agent.Budget{}.WithDefaults()
	limit((*count)(&b.Steps), "max-steps", "stop a turn after `N` model calls", defaults.Steps)
	limit((*count)(&b.ParallelCalls), "max-parallel-calls", "run at most `N` of the reads that one model call asks for", defaults.ParallelCalls)
	limit((*duration)(&b.Time), "max-turn-time", "stop a turn after this much working `TIME`", defaults.Time)
	limit((*count)(&b.TurnTokens), "max-turn-tokens", "stop a turn after `N` tokens", defaults.TurnTokens)
	limit((*count)(&b.ConversationTokens), "max-conversation-tokens", "stop a conversation after `N` tokens", defaults.ConversationTokens)
	limit((*amount)(&b.TurnCost), "max-turn-cost", "stop a turn that has cost this `AMOUNT`, by --price", defaults.TurnCost)
	limit((*amount)(&b.ConversationCost), "max-conversation-cost", "stop a conversation that has cost this `AMOUNT`, by --price", defaults.ConversationCost)
	t.flags.StringSliceVar(&t.prices, "price", nil, "what a million tokens cost, as `MODEL=INPUT/OUTPUT[/CACHED]`; may be repeated")
	t.flags.Var(&t.modelConcurrency, "model-concurrency", "make at most `N` calls to an agent's model at once; more wait (default 1024)")
	t.flags.StringSliceVar(&t.toolConcurrency, "tool-concurrency", nil, "make at most `[TOOL=]N` calls to each tool, or to that one, at once; may be repeated (default 256)")
	t.flags.StringSliceVar(&t.webhooks, "webhook", nil, "post notifications to this `URL`, signed with ASSENT_WEBHOOK_SECRET; may be repeated")
}

// workingCommand is [program.command] for one that may run the worker.
func (p *program) workingCommand(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	cmd.Flags().AddFlagSet(p.settings.tuning.flags)
	return p.command(cmd, run)
}

// tune puts the flags that were given in place of the agent's own values.
func (s *settings) tune(a *agent.Agent) error {
	given, own := s.tuning.budget, &a.Budget
	own.Steps, own.ParallelCalls, own.Time = cmp.Or(given.Steps, own.Steps), cmp.Or(given.ParallelCalls, own.ParallelCalls), cmp.Or(given.Time, own.Time)
	own.TurnTokens, own.ConversationTokens = cmp.Or(given.TurnTokens, own.TurnTokens), cmp.Or(given.ConversationTokens, own.ConversationTokens)
	own.TurnCost, own.ConversationCost = cmp.Or(given.TurnCost, own.TurnCost), cmp.Or(given.ConversationCost, own.ConversationCost)
	a.Concurrency.Model = cmp.Or(int(s.tuning.modelConcurrency), a.Concurrency.Model)
	return cmp.Or(s.addPrices(a), s.checkPriced(a), s.addWebhooks(a))
}

// limitTools applies --tool-concurrency. A named tool's limit goes to every agent that has it.
func (a *agents) limitTools() error {
	for _, text := range a.env.settings.tuning.toolConcurrency {
		tool, limit, err := a.parseToolLimit(text)
		if err != nil {
			return a.env.Invalid(err, "tool-concurrency")
		}
		for _, compiled := range a.all {
			if own := &compiled.Concurrency; tool == "" {
				own.Tool = int(limit)
			} else if slices.Contains(toolNames(compiled, schemas.KindRead, schemas.KindWrite), tool) {
				limits := map[string]int{}
				maps.Copy(limits, own.Tools)
				limits[tool], own.Tools = int(limit), limits
			}
		}
	}
	return nil
}

func (a *agents) parseToolLimit(text string) (tool string, limit count, err error) {
	tool, number, named := strings.Cut(text, "=")
	if !named {
		err = limit.Set(text)
		return "", limit, err
	}
	if tools := a.toolNames(schemas.KindRead, schemas.KindWrite); !slices.Contains(tools, strings.TrimSpace(tool)) {
		return "", 0, fmt.Errorf("there is no tool %q: choose from %v", tool, tools)
	}
	err = limit.Set(number)
	return strings.TrimSpace(tool), limit, err
}

func (s *settings) addPrices(a *agent.Agent) error {
	prices := map[string]agent.Price{}
	maps.Copy(prices, a.Prices)
	for _, text := range s.tuning.prices {
		model, price, ok := parsePrice(text)
		if !ok {
			return s.invalid(fmt.Errorf("%q is not a price: give MODEL=INPUT/OUTPUT[/CACHED] for a million tokens, such as gpt-4.1=2/8/0.5", text), "price")
		}
		prices[model] = price
	}
	a.Prices = prices
	return nil
}

func parsePrice(text string) (model string, price agent.Price, ok bool) {
	model, figures, _ := strings.Cut(text, "=")
	parts, fields := strings.Split(figures, "/"), []*float64{&price.Input, &price.Output, &price.Cached}
	if model = strings.TrimSpace(model); model == "" || len(parts) < 2 || len(parts) > len(fields) {
		return "", price, false
	}
	for i, part := range parts {
		if *fields[i], ok = parseAmount(part); !ok {
			return "", price, false
		}
	}
	return model, price, true
}

// checkPriced refuses a limit on cost that would not count some model's calls.
func (s *settings) checkPriced(a *agent.Agent) error {
	if given := s.tuning.budget; s.demo || given.TurnCost == 0 && given.ConversationCost == 0 {
		return nil
	}
	for _, model := range []agent.Model{a.Model, a.Fallback} {
		if model == nil || isAbsent(model) {
			continue
		}
		if _, priced := a.Prices[model.Name()]; !priced {
			return s.invalid(fmt.Errorf("the model has no price, so its cost cannot be limited: add --price %s=INPUT/OUTPUT", model.Name()),
				"max-turn-cost", "max-conversation-cost")
		}
	}
	return nil
}

func (s *settings) addWebhooks(a *agent.Agent) error {
	secret := variable("ASSENT_WEBHOOK_SECRET")
	if len(s.tuning.webhooks) > 0 && secret == "" {
		return s.invalid(errors.New("notifications are signed: set ASSENT_WEBHOOK_SECRET to the output of `openssl rand -base64 32`"), "webhook")
	}
	for _, address := range slices.Compact(slices.Sorted(slices.Values(s.tuning.webhooks))) {
		listener, err := webhook.New(address, secret)
		if err != nil {
			return s.invalid(err, "webhook")
		}
		a.Listeners = append(slices.Clip(a.Listeners), listener)
	}
	return nil
}
