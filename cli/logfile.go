package cli

import (
	"errors"
	"io"
	"log"
	"log/slog"
	"os"
)

// maxLogBytes is the size at which the log replaces its one predecessor.
const maxLogBytes = 4 << 20

// logFile is a log that several processes share. It is opened for each record, so all of them
// follow a rotation.
type logFile string

func (path logFile) Write(record []byte) (int, error) {
	if info, err := os.Stat(string(path)); err == nil && info.Size()+int64(len(record)) > maxLogBytes {
		_ = os.Rename(string(path), string(path)+".1") // Another process may just have done it.
	}
	file, err := os.OpenFile(string(path), os.O_WRONLY|os.O_CREATE|os.O_APPEND, ownerOnlyFile)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(record)
	return n, errors.Join(err, file.Close())
}

// commandLog marks the handler that logTo has set.
type commandLog struct{ slog.Handler }

// logTo makes w the destination of the default loggers, until restore. A command that has already
// chosen a destination keeps it.
func logTo(w io.Writer, level slog.Level) (restore func()) { return logAs("text", w, level) }

func logAs(format logFormat, w io.Writer, level slog.Level) (restore func()) {
	logger, output, flags := slog.Default(), log.Writer(), log.Flags()
	if _, chosen := logger.Handler().(commandLog); chosen {
		return func() {}
	}
	slog.SetDefault(slog.New(commandLog{format.handler(w, level)}))
	return func() {
		slog.SetDefault(logger)
		log.SetOutput(output)
		log.SetFlags(flags)
	}
}
