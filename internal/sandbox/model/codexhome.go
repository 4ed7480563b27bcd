package model

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// CodexKey is the variable that holds the dummy key of Codex's scripted provider.
const CodexKey = "SCRIPTED_MODEL_KEY"

// codexConfig takes the model's address, the name of the key and the trusted folder.
// The temporary directory is left out of the workspace, since a rig is in it.
const codexConfig = `model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
unbounded_connection_retries = false

[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true

[model_providers.scripted]
name = "Scripted model"
base_url = %q
env_key = %q
request_max_retries = 0
stream_max_retries = 0

[projects.%q]
trust_level = "trusted"
`

// CodexHome adds to a Home what a Codex needs to talk to the scripted model at url,
// and to nobody else. It returns the variables to add to the environment.
func CodexHome(dir, url, trusted string) ([]string, error) {
	codexDir := filepath.Join(dir, ".codex")
	daemonDir := filepath.Join(codexDir, "app-server-daemon")
	err := errors.Join(
		os.MkdirAll(daemonDir, 0o700),
		os.WriteFile(filepath.Join(codexDir, "config.toml"), fmt.Appendf(nil, codexConfig, url+"/v1", CodexKey, trusted), 0o600),
		os.WriteFile(filepath.Join(daemonDir, "settings.json"), []byte(`{"updater":{"autoUpdateEnabled":false}}`), 0o600),
	)
	variables := []string{CodexKey + "=dummy"}
	for name, value := range Proxies(url) {
		variables = append(variables, name+"="+value)
	}
	return variables, err
}

// Proxies returns the variables that make the scripted model at url the proxy for every other host. It passes nothing on.
func Proxies(url string) map[string]string {
	variables := map[string]string{}
	for name, value := range map[string]string{"HTTPS_PROXY": url, "HTTP_PROXY": url, "ALL_PROXY": url, "NO_PROXY": "127.0.0.1"} {
		variables[name] = value
		variables[strings.ToLower(name)] = value
	}
	return variables
}
