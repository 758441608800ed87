package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assent/assent/internal/embedded"
)

func (p *program) storeCommands() []*cobra.Command {
	return []*cobra.Command{p.command(&cobra.Command{
		Use: "backup NEW-FOLDER", Short: "Copy the data folder, keys included", Args: cobra.ExactArgs(1),
	}, p.backUp)}
}

func (p *program) backUp(ctx context.Context, args []string) error {
	if onCluster() {
		return errors.New("TEMPORAL_ADDRESS is set, so the conversations are in that Temporal's database: back up the database, the keys and the data folder")
	}
	if err := p.requireStore(); err != nil {
		return err
	}
	var target Path
	if err := target.Set(args[0]); err != nil {
		return err
	}
	folder, copied := p.settings.folder(), string(target)
	if p.settings.demo {
		copied = filepath.Join(copied, demoFolder) // That is where --demo looks.
	}
	if _, err := folder.loadKeys(); err != nil {
		return err
	}
	err := embedded.WhileIdle(ctx, folder.temporal(), func() error { return folder.copyTo(ctx, copied) })
	if errors.Is(err, embedded.ErrInUse) {
		return fmt.Errorf("%w %s: stop it, back up, and start it again", err, folder)
	} else if err != nil {
		return fmt.Errorf("no backup was made: %w", err)
	}
	_, err = fmt.Fprintf(p.stdout, "Backed up to %s. It holds the keys, so keep it private. To restore, put it in the place of %s.\n", target, p.settings.data)
	return err
}

// copyTo works under another name and renames, so that a backup is whole or absent.
func (f dataFolder) copyTo(ctx context.Context, target string) error {
	if _, err := os.Lstat(target); err == nil {
		return fmt.Errorf("%s exists already; name a new folder", target)
	}
	parent := filepath.Dir(target)
	if err := os.MkdirAll(parent, ownerOnlyFolder); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(parent, ".backup-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	c := copier{skip: filepath.Join(string(f), demoFolder), draft: filepath.Base(draft)}
	if err := c.copyEntries(ctx, string(f), draft); err != nil {
		return err
	}
	if err := os.Rename(draft, target); err != nil {
		return err
	}
	return syncFolder(parent)
}

// copier copies a tree to disk, for its owner only. It follows links, since a link is no backup.
type copier struct {
	// skip is a path to leave out, and draft the name of the folder that is being filled.
	skip, draft string
}

func (c copier) copyEntries(ctx context.Context, from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == c.draft {
			return errors.New("it would be inside the data folder; name a folder elsewhere")
		}
		if err := c.copy(ctx, filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return syncFolder(to)
}

func (c copier) copy(ctx context.Context, from, to string) error {
	if ctx.Err() != nil || from == c.skip {
		return ctx.Err()
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	switch info.Mode().Type() {
	case 0:
		return copyFile(from, to)
	case fs.ModeDir:
		if err := os.Mkdir(to, ownerOnlyFolder); err != nil {
			return err
		}
		return c.copyEntries(ctx, from, to)
	}
	return nil // A socket or a pipe holds nothing.
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnlyFile)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
