package codex

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/secret"
)

// signIn returns the keys and tokens that `codex login` has saved, as if they were variables.
func (h Home) signIn() []string {
	var saved struct {
		Key    string `json:"OPENAI_API_KEY"`
		Tokens map[string]string
	}
	data, _ := os.ReadFile(filepath.Join(string(h), "auth.json"))
	_ = json.Unmarshal(data, &saved) // a file that is missing or broken adds nothing
	variables := []string{"OPENAI_API_KEY=" + saved.Key}
	for name, value := range saved.Tokens {
		variables = append(variables, strings.ToUpper(name)+"="+value)
	}
	return variables
}

// Mask knows the secrets of Codex's environment and of its sign-in.
func (a *Agent) Mask() secret.Mask {
	return secret.NewMask(append(a.home().signIn(), a.options.Launcher.Env...))
}

// HideSecrets implements agent.Agent.
func (a *Agent) HideSecrets(_ agent.Checkpoint, _, text string) string { return a.Mask().Text(text) }
