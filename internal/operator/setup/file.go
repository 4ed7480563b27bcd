package setup

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/support/wholefile"
)

const heading = "# Written by botmux setup. docs/configuration.md explains these keys, and the others.\n\n"

// file has the keys that setup writes.
type file struct {
	StateDir string `toml:"state_dir,omitempty"`
	Language string `toml:"language"`
	Agent    string `toml:"agent,omitempty"`
	Lark     struct {
		AppID     string `toml:"app_id"`
		AppSecret string `toml:"app_secret,omitempty"`
		Domain    string `toml:"domain,omitempty"`
	} `toml:"lark"`
	Access accessSection `toml:"access"`
	Claude claudeSection `toml:"claude"`
	Codex  codexSection  `toml:"codex,omitempty"`
}

type accessSection struct {
	Owners []chat.UserID `toml:"owners"`
	Users  []chat.UserID `toml:"users"`
	Chats  []chat.ChatID `toml:"chats"`
}

// ownedBy has no list that is nil, so that each key is written even if it is empty.
func ownedBy(owners ...chat.UserID) accessSection {
	return accessSection{Owners: append([]chat.UserID{}, owners...), Users: []chat.UserID{}, Chats: []chat.ChatID{}}
}

// fileText returns the answers so far as a configuration file.
func (d *dialogue) fileText() ([]byte, error) {
	f := file{StateDir: d.stateDir, Language: d.Language, Agent: d.agentKey()}
	f.Lark.AppID = d.AppID
	f.Lark.Domain = d.Domain
	if !d.secretInEnv {
		f.Lark.AppSecret = d.AppSecret
	}
	f.Access = ownedBy(chat.TypedIDs[chat.UserID](strings.Fields(d.Owner))...)
	f.Claude = d.claudeSection()
	f.Codex.Command = d.Codex
	return encode(heading, f)
}

func encode[File file | hostFile](heading string, f File) ([]byte, error) {
	text := bytes.NewBufferString(heading)
	encoder := toml.NewEncoder(text)
	encoder.Indent = ""
	err := encoder.Encode(f)
	return text.Bytes(), err
}

// saveConfig replaces a configuration file. Only its owner may read it, since it can hold the app's secret.
func saveConfig(path string, text []byte) error { return wholefile.Replace(path, text, 0o600) }

// loadDraft reads a text as if it were the configuration file.
func (d *dialogue) loadDraft(text []byte) (config.Config, error) {
	var cfg config.Config
	var loadErr error
	err := wholefile.WithDraft(d.path, wholefile.Bytes(text), func(draft string) error {
		cfg, loadErr = config.Load(draft)
		return nil
	})
	if err != nil {
		return config.Config{}, fmt.Errorf("%w: name another file with --config", err)
	}
	cfg.Path = d.path
	return cfg, loadErr
}

// checkAnswers loads and checks the answers so far, as the daemon would. It also chooses the state directory.
func (d *dialogue) checkAnswers() error {
	text, err := d.fileText()
	if err != nil {
		return err
	}
	cfg, err := d.loadDraft(text)
	if err != nil {
		return err
	}
	// Loading has tidied these.
	d.AppID = cfg.Lark.AppID
	d.Domain = cfg.Lark.Domain
	d.Language = cfg.Language

	// A bot that is set up again keeps its state, and a further bot gets its own.
	d.stateDir = cfg.StateDir
	if old, err := config.Load(d.path); err == nil {
		d.stateDir = old.StateDir
	} else if base := filepath.Base(d.path); base != "config.toml" {
		d.stateDir += "-" + strings.TrimSuffix(base, ".toml")
	}

	// Placeholders stand for what Lark has yet to provide.
	cfg.Lark.AppID = "cli_"
	cfg.Lark.AppSecret = "later"
	cfg.Access.Owners = []string{cmp.Or(d.Owner, "ou_")}
	if err := cfg.Check(); err != nil {
		return fmt.Errorf("%w\nNothing was written; `botmux setup --help` has the flags for these keys", err)
	}
	return nil
}

// save replaces the configuration file with the answers so far.
func (d *dialogue) save() error {
	text, err := d.fileText()
	if err != nil {
		return err
	}
	return saveConfig(d.path, text)
}
