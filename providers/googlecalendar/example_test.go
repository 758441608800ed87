package googlecalendar_test

import (
	"context"
	"fmt"

	"golang.org/x/oauth2"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/googlecalendar"
)

// The planner asks for a user's calendar inside each activity, so no token enters a workflow's history.
func ExampleNew() {
	// A service fills this from its own store. Keeping each token source saves a refresh per call.
	logins := map[string]googlecalendar.Config{
		"user-1": {Account: "one@example.com", TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "first"})},
		"user-2": {Account: "two@example.com", TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "second"})},
	}
	config := planner.Config{
		Calendar: func(ctx context.Context, user agent.User) (calendar.Calendar, error) {
			return googlecalendar.New(ctx, logins[user.ID])
		},
	}

	for _, id := range []string{"user-1", "user-2"} {
		theirs, err := config.Calendar(context.Background(), agent.User{ID: id})
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(theirs.Target())
	}
	// Output:
	// google:one@example.com
	// google:two@example.com
}
