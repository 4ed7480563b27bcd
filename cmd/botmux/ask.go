package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/operator/api"
	"github.com/botmux/botmux/internal/operator/control"
)

// The exit statuses of botmux ask, beside 0 for an answer.
const (
	exitNotTaken   = 1
	exitNoAnswer   = 2
	exitUsageLimit = 3
	exitNotRun     = 4
	exitMayHaveRun = 5
	exitStillOpen  = 6
)

const askHelp = `Send the agent a message, in a new thread of a chat or in a conversation that is open.
With no text, it is read from standard input. A "-" after the text adds standard input to it:
  git diff | botmux ask --chat oc_… --wait "Review this." -

Without --wait it prints the conversation's id. With --wait it prints the answer, and exits with:
  0  the agent answered
  1  the message was not taken
  2  the turn failed, was stopped, or ended without an answer
  3  the agent ran into a usage limit
  4  the message was not run
  5  it is not known whether it ran
  6  --timeout has passed, and the message goes on`

type askOptions struct {
	message      api.NewMessage
	key          string
	wait, asJSON bool
	timeout      time.Duration
}

func askCommand(load loader) *cobra.Command {
	var o askOptions
	cmd := &cobra.Command{
		Use:   "ask [text]",
		Short: "Send the agent a message from a script, and wait for the answer",
		Long:  askHelp,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.check(); err != nil {
				return err
			}
			cfg, err := load()
			if err != nil {
				return err
			}
			o.message.Text, err = textToAsk(args, cmd.InOrStdin())
			if err != nil {
				return err
			}
			message, err := o.ask(cmd.Context(), api.Client{Socket: control.Client(cfg.StateDir).Transport()})
			if err != nil {
				return withAdvice(cmd.Context(), cfg, err)
			}
			return o.report(cmd.OutOrStdout(), message)
		},
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&o.message.Chat), "chat", "", "start a new thread in the chat with this `id`")
	flags.StringVar(&o.message.Project, "project", "", "start it in the project of this `name`")
	flags.StringVar((*string)(&o.message.Conversation), "conversation", "", "write to the conversation with this `id` instead")
	flags.StringVar(&o.key, "key", "", "run it once: a repeat with the same `key` returns the first result")
	flags.BoolVar(&o.wait, "wait", false, "wait for the answer, and print it")
	flags.DurationVar(&o.timeout, "timeout", 0, "wait, but only so `long`, such as 10m")
	flags.BoolVar(&o.asJSON, "json", false, "print the result as JSON, as the HTTP API gives it")
	return cmd
}

func (o askOptions) check() error {
	switch {
	case (o.message.Chat == "") == (o.message.Conversation == ""):
		return errors.New("give either --chat, for a new thread there, or --conversation")
	case strings.ContainsFunc(strings.TrimSpace(o.key), unicode.IsControl):
		return errors.New("--key has a line break or another control character: use plain text")
	case o.timeout < 0:
		return errors.New("--timeout is negative: use a duration such as 10m")
	}
	return nil
}

func (o askOptions) waits() bool { return o.wait || o.timeout > 0 }

// textToAsk joins the arguments, and puts standard input below them if there are none or the last is "-".
// It does not read that unasked, since a CI job's may never end.
func textToAsk(args []string, stdin io.Reader) (string, error) {
	const limit = route.MaxTextKB << 10
	text := strings.Join(args, " ")
	if len(args) == 0 || args[len(args)-1] == "-" {
		read, err := io.ReadAll(io.LimitReader(transform.NewReader(stdin, encoding.BOMOverride(transform.Nop)), limit+1))
		if err != nil {
			return "", fmt.Errorf("read the text from standard input: %w", err)
		}
		text = strings.TrimRight(strings.TrimSuffix(text, "-"), " ") + "\n\n" + string(read)
	}
	switch {
	case len(text) > limit:
		return "", fmt.Errorf("the text has more than %d KB: shorten it, or name a file for the agent to read", route.MaxTextKB)
	case !utf8.ValidString(text):
		return "", errors.New("the text is not UTF-8: convert it, as with iconv")
	}
	return strings.TrimSpace(text), nil
}

// ask returns a message that is still pending if it was not to wait, or once the timeout has passed.
func (o askOptions) ask(ctx context.Context, client api.Client) (api.Message, error) {
	key := cmp.Or(strings.TrimSpace(o.key), rand.Text()) // with any key, the client can call again if the daemon goes down
	message, err := client.Send(ctx, key, o.message)
	if err != nil || !o.waits() {
		return message, err
	}
	if o.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
	}
	message, err = client.Await(ctx, message)
	if errors.Is(err, context.DeadlineExceeded) {
		return message, nil
	}
	return message, err
}

// report prints the result. Its error has the exit status of the outcome.
func (o askOptions) report(out io.Writer, message api.Message) error {
	switch {
	case o.asJSON:
		if err := json.NewEncoder(out).Encode(message); err != nil {
			return err
		}
	case !o.waits() && message.Conversation != "":
		fmt.Fprintln(out, message.Conversation)
	case message.Answer != "":
		fmt.Fprintln(out, withoutControls(message.Answer))
	}
	switch {
	case message.Outcome == chat.Answered, message.State == api.Pending && !o.waits():
		return nil
	case message.State == api.Pending && message.Conversation == "":
		return exitError{exitStillOpen, fmt.Errorf("the message has not reached its chat after %s, and goes on waiting for Lark: see `botmux status`", o.timeout)}
	case message.State == api.Pending:
		return exitError{exitStillOpen, fmt.Errorf("there is no answer after %s; the message goes on, and its answer will be in its thread", o.timeout)}
	}
	return exitError{exitStatusOf(message.Outcome), fmt.Errorf("%s: %s", message.Outcome, withoutControls(message.Reason))}
}

func exitStatusOf(outcome chat.Outcome) int {
	switch outcome {
	case chat.Unposted:
		return exitNotTaken
	case chat.NoAnswer, chat.Interrupted, chat.Failed:
		return exitNoAnswer
	case chat.RateLimited:
		return exitUsageLimit
	case chat.Unconfirmed, chat.Withdrawn, chat.Lost:
		return exitMayHaveRun
	default:
		return exitNotRun
	}
}
