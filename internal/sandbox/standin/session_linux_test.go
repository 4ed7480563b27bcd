package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
)

// A chaos run goes through every pid in a few minutes, so the pid of a killed stand-in is soon another process's.
func TestItsPidFileCountsForNoOtherProcess(t *testing.T) {
	configDir := t.TempDir()
	if err := os.Mkdir(filepath.Join(configDir, "sessions"), 0o700); err != nil {
		t.Fatal(err)
	}
	countsFor := func(pid int) bool {
		process, _ := proc.Identify(pid)
		instance := terminal.Instance{Process: process, ConfigDir: configDir}
		s := session{id: uuid.NewString(), pidFile: instance.PidFile()}
		s.writePidFile("idle", time.Now())
		_, err := instance.Status()
		return err == nil
	}

	if !countsFor(os.Getpid()) {
		t.Error("the file does not count for the process that wrote it")
	}
	if countsFor(1) {
		t.Error("the file counts for another process")
	}
}
