package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/assent/assent/server/auth"
)

const defaultTokenLife = 30 * day

func (p *program) tokenCommand() *cobra.Command {
	var role string
	life := period{text: "30d", duration: defaultTokenLife, allowMinutes: true}
	cmd := p.command(&cobra.Command{
		Use:   "token --user ID",
		Short: "Print a token for the HTTP API and the web pages",
		Args:  cobra.ExactArgs(0),
	}, func(context.Context, []string) error {
		tokens, err := p.tokens()
		if err != nil {
			return err
		}
		token, err := p.issue(tokens, auth.Role(role), time.Now().Add(life.duration))
		if err != nil {
			return p.settings.invalid(err, "role")
		}
		_, err = fmt.Fprintln(p.stdout, token)
		return err
	})
	cmd.Flags().StringVar(&role, "role", string(auth.User), "the `ROLE`: user, supervisor, reviewer, operator or service")
	cmd.Flags().Var(&life, "expires", "end the token after this `PERIOD`, such as 15m, 12h or 1y")
	keepToCommandLine(cmd.Flags())
	return cmd
}

// tokens signs with the conversations' keys. It makes a new folder's key, so that a token can be
// had before the first start.
func (p *program) tokens() (*auth.Tokens, error) {
	load := clusterKeys
	if folder := p.settings.folder(); !onCluster() {
		if err := folder.create(); err != nil {
			return nil, err
		}
		load = folder.loadKeys
	}
	keys, err := load()
	if err != nil {
		return nil, err
	}
	return auth.NewTokens(keys)
}

// issue returns a token for --user.
func (p *program) issue(tokens *auth.Tokens, role auth.Role, expiresAt time.Time) (string, error) {
	owner := p.settings.owner()
	return tokens.Issue(auth.Principal{Tenant: owner.Tenant, ID: owner.ID, Role: role, ExpiresAt: expiresAt})
}
