package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assent/assent/internal/export"
	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/internal/keys"
)

func (p *program) reviewCommands() []*cobra.Command {
	return []*cobra.Command{p.traceCommand(), p.exportCommand(), p.replayCommand()}
}

// maxPipedBytes limits a file that can be read only once, and so is held in memory.
const maxPipedBytes = 256 << 20

// record is a conversation to review.
type record struct {
	runs export.Runs
	// level and assurance say what was verified about a file. They are empty for a stored conversation.
	level     export.Level
	assurance string
}

// reviewed is what a reviewing command reads: files, or else a stored conversation.
type reviewed struct {
	target
	requireSignature bool
}

func (r *reviewed) register(cmd *cobra.Command) {
	r.target.register(cmd)
	cmd.Flags().BoolVar(&r.requireSignature, "require-signature", false, "refuse a file unless it is an export signed with one of your keys")
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir()
}

// inStored reviews the conversation whose key is the argument, if there is one.
func (p *program) inStored(ctx context.Context, t target, args []string, review func(context.Context, *session, record) error) error {
	if len(args) > 0 {
		t.key = "" // The argument can only be a key.
	}
	if err := p.parseTarget(&t, args); err != nil {
		return err
	}
	found := false
	err := p.inSession(ctx, needs{}, func(ctx context.Context, s *session) error {
		chat, _, err := p.find(ctx, s, t)
		if found = err == nil; !found {
			return err
		}
		return review(ctx, s, record{runs: export.All(ctx, s.client.Link(), chat.WorkflowID())})
	})
	if !found && len(args) > 0 && strings.ContainsAny(args[0], "./"+string(filepath.Separator)) {
		return fmt.Errorf("there is no file %s, and %w", args[0], err)
	}
	return err
}

// inFile verifies a file, or standard input for "-", and reviews it. It starts no server.
func (p *program) inFile(r reviewed, path string, review func(record) error) error {
	input := p.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
	}
	content, err := rereadable(input)
	if err != nil {
		return err
	}
	ring, err := p.keysAtHand()
	if err != nil {
		return err
	}
	file, err := export.Open(content, ring)
	switch {
	case errors.Is(err, export.ErrNoKey):
		return fmt.Errorf("%w (ASSENT_KEYS, or the folder that --data names)", err)
	case err != nil:
		return err
	case r.requireSignature && file.Level != export.Signed:
		return fmt.Errorf("a signature is required. %s", assurance(file))
	}
	return review(record{runs: file.Runs, level: file.Level, assurance: assurance(file)})
}

func rereadable(input io.Reader) (io.ReaderAt, error) {
	if file, ok := input.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, nil
		}
	}
	content, err := io.ReadAll(io.LimitReader(input, maxPipedBytes+1))
	if len(content) > maxPipedBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB for a pipe: save it as a file", maxPipedBytes>>20)
	}
	return bytes.NewReader(content), err
}

func assurance(file export.File) string {
	switch file.Level {
	case export.Signed:
		return fmt.Sprintf("Signature verified: the export is as a holder of key %s wrote it.", file.Key)
	case export.Sealed:
		return "No signature: this is Temporal's own JSON. Each payload is authentic, but events could have been removed or moved."
	}
	return fmt.Sprintf("Signature NOT verified: the export names key %.8q, which is not in ASSENT_KEYS or the data folder. "+
		"Its hashes agree, but whoever edited it could have recomputed them.", file.Key)
}

// keysAtHand returns the keys in ASSENT_KEYS, the data folder and the demo's. It makes none.
func (p *program) keysAtHand() (ring keys.Ring, err error) {
	if secrets := strings.Fields(strings.ReplaceAll(variable("ASSENT_KEYS"), ",", " ")); len(secrets) > 0 {
		if ring, err = keys.Parse(secrets); err != nil {
			return nil, fmt.Errorf("ASSENT_KEYS: %w", err)
		}
	}
	for _, demo := range []bool{false, true} {
		folder := (&settings{data: p.settings.data, demo: demo}).folder()
		if _, err := os.Stat(folder.keys()); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		secrets, err := folder.loadKeys()
		if err != nil {
			return nil, err
		}
		more, _ := keys.Parse(secrets) // loadKeys has parsed them.
		ring = append(ring, more...)
	}
	return ring, nil
}

// inRecord reviews one file or one stored conversation.
func (p *program) inRecord(ctx context.Context, r reviewed, args []string, review func(context.Context, record) error) error {
	if len(args) == 0 || !isFile(args[0]) {
		return p.inStored(ctx, r.target, args, func(ctx context.Context, _ *session, rec record) error { return review(ctx, rec) })
	}
	err := p.inFile(r, args[0], func(rec record) error { return review(ctx, rec) })
	if errors.Is(err, export.ErrUnrecognised) {
		err = fmt.Errorf("%w. For a conversation with that key, use --conversation", err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	return nil
}

// eachRun decodes the runs in order.
func (r record) eachRun(ctx context.Context, visit func(*history.Run) error) error {
	for recorded, err := range r.runs {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		run, err := history.Decode(recorded)
		if err == nil {
			err = visit(run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
