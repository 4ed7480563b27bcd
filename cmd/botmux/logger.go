package main

import (
	"os"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/service"
)

// newLogger makes the daemon's log, on standard error.
func newLogger(c config.Log) (*zap.Logger, zap.AtomicLevel, error) {
	level, err := zap.ParseAtomicLevel(c.Level)
	if err != nil {
		return nil, level, err
	}
	encoder := newEncoder(c.Format, service.LogsToJournal())
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), level)), level, nil
}

func newEncoder(format string, isForJournal bool) zapcore.Encoder {
	layout := zap.NewProductionEncoderConfig()
	layout.EncodeTime = zapcore.ISO8601TimeEncoder
	layout.EncodeDuration = zapcore.StringDurationEncoder
	encoder := zapcore.NewJSONEncoder(layout)
	if format == "console" {
		if isForJournal {
			layout.TimeKey = "" // journalctl prints the time itself
		}
		encoder = zapcore.NewConsoleEncoder(layout)
	}
	if isForJournal {
		return service.JournalEncoder{Encoder: encoder}
	}
	return encoder
}
