// Package config turns the TOML file into a checked Config. Every error names
// the key and the fix, and none repeats a secret.
package config

import (
	"errors"
	"time"
)

// The environment variables that botmux reads.
const (
	// EnvSecret overrides lark.app_secret. No child process inherits it.
	EnvSecret = "BOTMUX_APP_SECRET"
	// EnvPath overrides the default path. The agents that botmux starts get it,
	// so that `botmux send` finds the daemon.
	EnvPath = "BOTMUX_CONFIG"
)

// ErrInvalid marks a configuration that has to be mended before botmux can run.
var ErrInvalid = errors.New("bad configuration")

// Config is the file, with defaults filled in and paths made absolute.
type Config struct {
	// Path is where it was read from.
	Path string `toml:"-"`

	StateDir string `toml:"state_dir"`
	Language string `toml:"language"`
	Timezone Zone   `toml:"timezone"`
	Progress string `toml:"progress"`
	// Agent is used where neither a person nor a project names one. If it is empty, the first that is installed is used.
	Agent    string   `toml:"agent"`
	Lark     Lark     `toml:"lark"`
	Access   Access   `toml:"access"`
	Claude   Claude   `toml:"claude"`
	Codex    Codex    `toml:"codex"`
	Projects Projects `toml:"projects"`
	Limits   Limits   `toml:"limits"`
	Log      Log      `toml:"log"`
	HTTP     HTTP     `toml:"http"`
	Callers  Callers  `toml:"callers"`
	Fleet    Fleet    `toml:"fleet"`
}

// The values of Progress, which say what a thread sees of a turn before its answer.
const (
	ProgressLive  = "live"  // a card with the steps, and the words as they are written
	ProgressQuiet = "quiet" // a card with the steps
	ProgressOff   = "off"   // nothing, not even a reaction
)

// Lark is the app that botmux runs as.
type Lark struct {
	AppID     string `toml:"app_id"`
	AppSecret string `toml:"app_secret"`
	Domain    string `toml:"domain"`
}

// Access says who may use the bot.
type Access struct {
	Owners       []string `toml:"owners"`
	Users        []string `toml:"users"`
	Chats        []string `toml:"chats"`
	UsersApprove bool     `toml:"users_approve"`
}

// Claude says how botmux starts Claude Code. Workdir, Roots and IdleTimeout hold for every agent.
type Claude struct {
	Command string   `toml:"command"`
	Args    []string `toml:"args"`
	Workdir string   `toml:"workdir"`
	// Roots are further directories that conversations may work in, with all that is below them.
	Roots       []string `toml:"roots"`
	IdleTimeout Duration `toml:"idle_timeout"`
}

// Codex says how botmux starts the Codex CLI.
type Codex struct {
	Command string `toml:"command"`
	// Args are given to `codex app-server`.
	Args []string `toml:"args"`
}

// Limits bound what the daemon takes on and keeps.
type Limits struct {
	MaxAge       Duration `toml:"max_age"`
	MaxRunning   int      `toml:"max_running"`
	MaxWaiting   int      `toml:"max_waiting"`
	AttachmentMB int64    `toml:"attachment_mb"`
	Retention    Duration `toml:"retention"`
}

// Log says what is written to standard error, and how.
type Log struct {
	Level  string `toml:"level"`
	Format string `toml:"format"`
}

func defaults() Config {
	return Config{
		StateDir: DefaultStateDir(),
		Language: "en",
		Timezone: Zone{time.Local},
		Progress: ProgressLive,
		Lark:     Lark{Domain: "feishu"},
		Claude:   Claude{Command: AgentClaude, IdleTimeout: Duration{30 * time.Minute}},
		Codex:    Codex{Command: AgentCodex},
		Limits: Limits{
			MaxAge:       Duration{time.Hour},
			MaxRunning:   20,
			MaxWaiting:   50,
			AttachmentMB: 50,
			Retention:    Duration{30 * day},
		},
		Log:   Log{Level: "info", Format: "console"},
		Fleet: Fleet{Name: Hostname(), Replicas: 1},
	}
}
