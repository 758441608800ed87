package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/internal/export"
	"github.com/assent/assent/internal/replay"
	"github.com/assent/assent/schemas"
)

// replayer is one run of the replay command.
type replayer struct {
	*program
	reviewed
	open, asJSON bool
	changes      changes
	// examine fills in the verdict on one conversation.
	examine        func(context.Context, record, *verdict) error
	out            *screen.Screen
	passed, failed int
}

func (p *program) replayCommand() *cobra.Command {
	r := &replayer{program: p}
	cmd := p.command(&cobra.Command{
		Use:   "replay KEY|FILE...|FOLDER",
		Short: "Check that conversations replay with this build and kept their promises, or ask a model again",
		Args:  cobra.ArbitraryArgs,
	}, r.run)
	r.register(cmd)
	r.changes.register(cmd.Flags())
	cmd.Flags().BoolVar(&r.open, "open", false, "check every open conversation, of every user and tenant: a gate before a deploy")
	cmd.Flags().BoolVar(&r.asJSON, "json", false, "print a JSON line for each conversation")
	keepToCommandLine(cmd.Flags(), "open")
	return cmd
}

func (r *replayer) run(ctx context.Context, args []string) error {
	r.out, r.examine = screen.New(r.stdout), checkRecord
	if r.open && (len(args) > 0 || r.changes.any() || r.settings.onCommandLine("conversation")) {
		return errors.New("--open checks every open conversation as it was recorded: give it no key, file or --with flag")
	}
	stored := len(args) == 0 || len(args) == 1 && !exists(args[0])
	if i := slices.IndexFunc(args, func(path string) bool { return !exists(path) }); i >= 0 && !stored {
		return fmt.Errorf("there is no file or folder %s. Give one conversation's key, or any number of files and folders; name a model with --model", args[i])
	}
	if r.changes.any() {
		defer logTo(r.stderr, slog.LevelWarn)()
		asker, err := r.newAsker(ctx, r.changes)
		if err != nil {
			return err
		}
		defer asker.agents.close()
		r.examine = asker.examine
	}
	var err error
	switch {
	case r.open:
		err = r.inSession(ctx, needs{}, r.replayOpen)
	case stored:
		err = r.inStored(ctx, r.target, args, func(ctx context.Context, _ *session, rec record) error {
			return r.judge(ctx, verdict{}, func(v *verdict) error { return r.examine(ctx, rec, v) })
		})
	default:
		err = r.replayPaths(ctx, args)
	}
	return cmp.Or(err, r.summarise())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return path == "-" || err == nil
}

func checkRecord(ctx context.Context, rec record, v *verdict) (err error) {
	v.Result, err = replay.Check(ctx, rec.runs)
	return err
}

// replayOpen checks current runs alone, since a worker never replays an earlier one.
func (r *replayer) replayOpen(ctx context.Context, s *session) error {
	ids, err := replay.Open(ctx, s.client.Link())
	for i := 0; i < len(ids) && err == nil; i++ {
		err = r.judge(ctx, verdict{WorkflowID: ids[i]}, func(v *verdict) error {
			err := r.examine(ctx, record{runs: export.Current(ctx, s.client.Link(), ids[i])}, v)
			if errors.Is(err, schemas.CodeNotFound) {
				return errSkipped // It was deleted since it was listed.
			}
			return err
		})
	}
	return err
}

func (r *replayer) replayPaths(ctx context.Context, paths []string) error {
	for _, path := range paths {
		before := r.passed + r.failed
		var err error
		if isFile(path) {
			err = r.replayFile(ctx, path, false)
		} else {
			err = r.replayFolder(ctx, path)
		}
		if err != nil {
			return err
		}
		if r.passed+r.failed == before {
			return fmt.Errorf("the folder %s holds no export. For a conversation with that key, use --conversation", path)
		}
	}
	return nil
}

// replayFolder passes over hidden files and folders.
func (r *replayer) replayFolder(ctx context.Context, folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path, hidden := filepath.Join(folder, name), name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case hidden || !entry.Type().IsRegular() && entry.Type() != fs.ModeSymlink:
			return nil
		}
		return r.replayFile(ctx, path, !strings.HasPrefix(strings.ToLower(filepath.Ext(name)), ".json"))
	})
}

// replayFile skips a file of another kind if it is optional.
func (r *replayer) replayFile(ctx context.Context, path string, optional bool) error {
	return r.judge(ctx, verdict{File: path}, func(v *verdict) error {
		err := r.inFile(r.reviewed, path, func(rec record) error {
			v.Verified, v.assurance = rec.level, rec.assurance
			return r.examine(ctx, rec, v)
		})
		if optional && (errors.Is(err, export.ErrUnrecognised) || errors.Is(err, export.ErrEmpty)) {
			r.aside("Skipped " + path + ": it is not an export.")
			return errSkipped
		}
		return err
	})
}
