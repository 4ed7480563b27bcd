package selftest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/sandbox/model"
)

func TestManagedSettingsThatRouteClaudeAreRefused(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"managed-settings.json", `{"permissions":{},"env":{"DISABLE_TELEMETRY":"1","ANTHROPIC_MODEL":"opus"}}`, ""},
		{"managed-settings.json", `{"env":{"ANTHROPIC_BASE_URL":"secret"}}`, "ANTHROPIC_BASE_URL"},
		{"managed-settings.json", `{"env":{"https_proxy":"secret"}}`, "https_proxy"},
		{"managed-settings.json", `{"apiKeyHelper":"secret"}`, "apiKeyHelper"},
		{"managed-settings.json", `{"env":`, "not a JSON object"},
		{"managed-settings.d/10-aws.json", `{"env":{"CLAUDE_CODE_USE_BEDROCK":1}}`, "CLAUDE_CODE_USE_BEDROCK"},
	} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, "managed-settings.d"), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, c.file), []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		said := ""
		if err := checkManagedSettings(dir); err != nil {
			said = err.Error()
		}
		namesCause := strings.Contains(said, c.file) && strings.Contains(said, c.want) && !strings.Contains(said, "secret")
		if c.want == "" && said != "" || c.want != "" && !namesCause {
			t.Errorf("%s gives %q, want %q", c.text, said, c.want)
		}
	}
}

func TestManagedSettingsMayOverrideNoVariableOfOurs(t *testing.T) {
	for name := range loopbackOnly("") {
		if !routing.MatchString(name) {
			t.Errorf("managed settings may set %s", name)
		}
	}
}

func TestTheModelOpensNoTunnelAsAProxy(t *testing.T) {
	response := httptest.NewRecorder()
	model.Handler(nil).ServeHTTP(response, httptest.NewRequest(http.MethodConnect, "model.invalid:443", nil))
	if response.Code != http.StatusNotFound {
		t.Errorf("CONNECT gets %d", response.Code)
	}
}
