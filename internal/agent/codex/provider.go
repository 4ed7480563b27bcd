package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
)

// Provider is where a Codex sends its calls, once all its settings and flags are applied.
type Provider struct {
	// Name, URL and KeyVariable are empty unless the settings give them.
	Name, URL, KeyVariable string
	NeedsSignIn            bool
	// Account is the kind of account that is signed in, if one is, such as "chatgpt" or "apiKey".
	Account string
}

// providerQuestions are all that is said to the app-server. They start no thread.
const providerQuestions = `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"botmux","version":"0"}}}
{"method":"initialized"}
{"id":2,"method":"account/read","params":{}}
{"id":3,"method":"config/read","params":{}}
`

// providerAnswers has the members of all the results together.
type providerAnswers struct {
	Account            struct{ Type string }
	RequiresOpenaiAuth bool
	Config             struct {
		Provider  string `json:"model_provider"`
		Providers map[string]struct {
			URL         string `json:"base_url"`
			KeyVariable string `json:"env_key"`
		} `json:"model_providers"`
	}
}

// ReadProvider asks an app-server of its own, which it starts with args in an environment, and ends again.
func ReadProvider(ctx context.Context, command string, args, environ []string) (Provider, error) {
	ctx, cancel := context.WithTimeout(ctx, installedCheckTimeout)
	defer cancel()
	cmd := checkCommand(ctx, command, append([]string{"app-server"}, args...)...)
	cmd.Env = environ
	cmd.Dir = "/" // so that no project's settings count
	input, err := cmd.StdinPipe()
	if err != nil {
		return Provider{}, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return Provider{}, err
	}
	if err := cmd.Start(); err != nil {
		return Provider{}, err
	}
	defer func() {
		_ = input.Close() // which ends the server
		_ = cmd.Wait()    // only its answers count
	}()

	if _, err := io.WriteString(input, providerQuestions); err != nil {
		return Provider{}, fmt.Errorf("ask the app-server: %w", err)
	}
	answers, err := readProviderAnswers(output)
	chosen := answers.Config.Providers[answers.Config.Provider]
	return Provider{
		Name:        answers.Config.Provider,
		URL:         chosen.URL,
		KeyVariable: chosen.KeyVariable,
		NeedsSignIn: answers.RequiresOpenaiAuth,
		Account:     answers.Account.Type,
	}, err
}

func readProviderAnswers(output io.Reader) (providerAnswers, error) {
	const requests = 3
	var answers providerAnswers
	decoder := json.NewDecoder(output)
	for answered := 0; answered < requests; {
		line := struct {
			Method string
			Result *providerAnswers
			Error  *struct{ Code int }
		}{Result: &answers}
		if err := decoder.Decode(&line); err != nil {
			return answers, fmt.Errorf("read the app-server's answers: %w", err)
		}
		if line.Error != nil {
			return answers, fmt.Errorf("the app-server refused a request, with the code %d", line.Error.Code)
		}
		isAnswer := line.Method == ""
		if isAnswer {
			answered++
		}
	}
	return answers, nil
}
