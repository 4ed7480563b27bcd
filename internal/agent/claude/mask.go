package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/secret"
)

// maskFor knows the secrets of a Claude that works in dir: those in its environment, and those that its settings add to it.
func maskFor(instance terminal.Instance, dir string, launchEnv []string) secret.Mask {
	env := slices.Concat(launchEnv, instance.Environment())
	for _, path := range []string{
		filepath.Join(instance.ConfigDir, "settings.json"),
		filepath.Join(dir, ".claude", "settings.json"),
		filepath.Join(dir, ".claude", "settings.local.json"),
	} {
		var settings struct{ Env map[string]string }
		data, _ := os.ReadFile(path)
		_ = json.Unmarshal(data, &settings) // a file that is missing or broken adds nothing
		for name, value := range settings.Env {
			env = append(env, name+"="+value)
		}
	}
	return secret.NewMask(env)
}

// HideSecrets implements agent.Agent.
func (a *Agent) HideSecrets(of agent.Checkpoint, directory, text string) string {
	return a.Mask(of, directory).Text(text)
}

// Mask knows the secrets of a conversation's Claude.
func (a *Agent) Mask(of agent.Checkpoint, directory string) secret.Mask {
	saved, _ := decodeCheckpoint(of) // without its process, the secrets are those that it would be launched with
	instance, env := saved.Terminal.Instance, a.options.Launcher.Env
	instance.ConfigDir = cmp.Or(instance.ConfigDir, terminal.ConfigDir(env))
	return maskFor(instance, directory, env)
}

// PrivatePaths are where a Claude with this environment keeps its sign-in and its transcripts.
func PrivatePaths(env []string) []string {
	dir := terminal.ConfigDir(env)
	return []string{dir, dir + ".json"}
}
