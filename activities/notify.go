package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Notify tells one listener. A listener that this worker lacks is an error too, since the next
// worker may have it.
func (a *Activities) Notify(ctx context.Context, delivery schemas.Delivery) error {
	ctx, stop := interruptible(ctx)
	defer stop(nil)
	config, unknown := a.agent(delivery.Notification.Conversation.Agent)
	if unknown != nil {
		return unknown
	}
	name := delivery.Listeners[0]
	i := slices.IndexFunc(config.Listeners, func(l agent.Listener) bool { return l.Name == name })
	if i < 0 {
		return fmt.Errorf("this worker has no listener %q", name)
	}
	if err := config.Listeners[i].Notify(ctx, delivery.Notification); err != nil {
		return errors.New(faultOf(err))
	}
	return nil
}
