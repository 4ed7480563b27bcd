// Package service runs botmux under the user's systemd: it installs the units,
// keeps their environment, and tells systemd how the daemon is doing.
//
// A bot has two units. The tmux server has its own, so that the daemon can be
// restarted without touching a pane. Neither unit file holds a secret.
//
// On macOS a LaunchAgent takes their place.
package service

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/botmux/botmux/internal/config"
)

// Service is the pair of units of one configuration file, installed or not. The file's name
// gives theirs: config.toml runs as botmux.service, and work.toml as botmux@work.service.
type Service struct {
	config     string // the path of the configuration file
	stem       string // its name without .toml
	configHome string // the user's configuration directory, which unit files call %E
	isDefault  bool   // whether commands find the file without --config
}

const defaultStem = "config"

// UsesLaunchd says that this is macOS.
const UsesLaunchd = runtime.GOOS == "darwin"

// For returns the service of a configuration file, whose path must be absolute.
func For(configPath string) Service {
	return Service{
		config:     configPath,
		stem:       strings.TrimSuffix(filepath.Base(configPath), ".toml"),
		configHome: config.Resolve(".", cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config")),
		isDefault:  configPath == config.Resolve(".", config.DefaultPath()),
	}
}

// Unit is the daemon's unit.
func (s Service) Unit() string { return s.unitName("botmux") }

// TmuxUnit is the tmux server's unit.
func (s Service) TmuxUnit() string { return s.unitName("botmux-tmux") }

// EnvFile holds the environment of both units.
func (s Service) EnvFile() string { return filepath.Join(s.configHome, "botmux", s.stem+".env") }

func (s Service) unitName(base string) string {
	if s.stem == defaultStem {
		return base + ".service"
	}
	return base + "@" + s.stem + ".service"
}

func (s Service) unitPath(unit string) string {
	return filepath.Join(s.configHome, "systemd", "user", unit)
}

// Command is a botmux command for this configuration, as advice names it.
func (s Service) Command(words string) string {
	if s.isDefault {
		return "`botmux " + words + "`"
	}
	return fmt.Sprintf("`botmux %s --config %q`", words, s.config)
}

// Exists reports whether there are units that run this very file: the installer's, or the package's own.
func (s Service) Exists(ctx context.Context) bool {
	return s.Installed() || s.usesPackagedUnit(ctx)
}

// usesPackagedUnit reports whether someone has enabled or started the unit that comes with the package.
// That leaves no file of the installer's, so only systemd knows.
func (s Service) usesPackagedUnit(ctx context.Context) bool {
	packagedConfig := filepath.Join(s.configHome, "botmux", s.stem+".toml")
	if s.config != packagedConfig {
		return false
	}
	unit, err := showUnit(ctx, s.Unit())
	if err != nil {
		return false // where there is no systemd, there is no service
	}
	runsThisFile := strings.Contains(unit.command, "--config "+s.config+" ")
	return runsThisFile && (unit.IsEnabled || unit.activity != inactive)
}

// Installed reports whether the installer has written units that run this very file.
func (s Service) Installed() bool {
	text, _ := os.ReadFile(s.unitPath(s.Unit())) // a unit that cannot be read counts as not installed
	return bytes.Contains(text, []byte("--config "+quote(s.config)))
}

// quote makes one word of a path in a unit file, where % starts a specifier.
func quote(path string) string { return `"` + strings.ReplaceAll(path, "%", "%%") + `"` }
