package secret

import "testing"

var mask = NewMask([]string{
	"ANTHROPIC_API_KEY=sk-ant-api03-ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
	"GH_TOKEN=ghp_0123456789abcdef",
	"HTTPS_PROXY=http://me:s3cret-pw@proxy.example:8080",
	"POSTGRES_PASSWORD=postgres",
	"GOOGLE_APPLICATION_CREDENTIALS=/home/me/project/key.json",
	"SSH_AUTH_SOCK=/tmp/ssh-1/agent.22",
	"PWD=/home/me/project",
	"AWS_SECRET_ACCESS_KEY=/JalrXUtnFEMI7K7MDENG1bPxRfiCY",
	"REPO=https://tok_a1b2c3d4e5f6@example.test/x",
	"GITHUB_TOKEN_RO=ro_zzzzyyyy1111",
	"ANTHROPIC_CUSTOM_HEADERS=Authorization: Bearer hdr_qqqqwwww2222",
	"DEPLOY_KEY=-----BEGIN KEY-----\nMIIaaaabbbb3333\nccccdddd4444\n-----END KEY-----",
	"API_KEY_HELPER_TTL_MS=36000000",
	"KEYBOARD=us-international-1",
})

func TestSecretsAreHiddenAndNothingElse(t *testing.T) {
	const harmless = "postgres in /home/me/project/key.json, us-international-1, 36000000"
	for text, want := range map[string]string{
		"GH_TOKEN=ghp_0123456789abcdef.":                      "GH_TOKEN=‹GH_TOKEN›.",
		"http://me:s3cret-pw@proxy.example":                   "http://me:‹HTTPS_PROXY›@proxy.example",
		"/JalrXUtnFEMI7K7MDENG1bPxRfiCY":                      "‹AWS_SECRET_ACCESS_KEY›",
		"tok_a1b2c3d4e5f6, ro_zzzzyyyy1111, hdr_qqqqwwww2222": "‹REPO›, ‹GITHUB_TOKEN_RO›, ‹ANTHROPIC_CUSTOM_HEADERS›",
		"+ MIIaaaabbbb3333\n+ ccccdddd4444":                   "+ ‹DEPLOY_KEY›\n+ ‹DEPLOY_KEY›",
		harmless:                                              harmless,
	} {
		if inText, onScreen := mask.Text(text), mask.Screen(text); inText != want || onScreen != want {
			t.Errorf("%q becomes %q in a text, and %q on a screen", text, inText, onScreen)
		}
	}
}

func TestAScreenHidesPartsOfASecret(t *testing.T) {
	for screen, want := range map[string]string{
		"key: sk-ant-...QRSTUVWXYZ\n  0123456789\n\n  Do you":  "key: sk-ant-...‹ANTHROPIC_API_KEY›\n\n  Do you",
		"你好 ghp_01234567\n89abcdef 好":                          "你好 ‹GH_TOKEN› 好",
		"ghp_0123456789…":                                      "‹GH_TOKEN›…",
		"from settings: sk-ant-...aaaaabbbbb\n cccccddddd\nOK": "from settings: sk-ant-...\nOK",
	} {
		if got := mask.Screen(screen); got != want {
			t.Errorf("%q becomes %q", screen, got)
		}
	}
}
