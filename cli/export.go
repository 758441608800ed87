package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/assent/assent/internal/export"
)

func (p *program) exportCommand() *cobra.Command {
	var t target
	var output Path
	cmd := p.command(&cobra.Command{
		Use:   "export KEY",
		Short: "Write a conversation as one signed, unencrypted file, for trace and replay",
		Args:  cobra.MaximumNArgs(1),
	}, func(ctx context.Context, args []string) error {
		return p.inStored(ctx, t, args, func(_ context.Context, s *session, rec record) error {
			write := func(to io.Writer) error { return export.Write(to, rec.runs, s.client.Link().Keys[0]) }
			var err error
			if output == "" {
				err = write(p.stdout)
			} else {
				err = writeNewFile(string(output), write)
			}
			if err == nil {
				p.aside("Exported. " + export.Notice)
			}
			return err
		})
	})
	t.register(cmd)
	cmd.Flags().VarP(&output, "output", "o", "write a new `FILE` that only you can read, in place of standard output")
	keepToCommandLine(cmd.Flags(), "output")
	return cmd
}

// writeNewFile replaces no file, and leaves none after an error.
func writeNewFile(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnlyFile)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already: name a new file", path)
	} else if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
