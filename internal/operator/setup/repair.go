package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/lark"
)

// Repair gives the configured app the scopes, events and callbacks that it lacks, by one more scan.
// Of the configuration it changes at most the secret. With force it scans even if nothing is seen to be missing.
func Repair(ctx context.Context, cfg config.Config, force bool, out io.Writer) error {
	app := cfg.Lark
	if app.AppID == "" || app.AppSecret == "" {
		return fmt.Errorf("%w: there is no app to repair: set lark.app_id and lark.app_secret in %s, or run `botmux setup`",
			config.ErrInvalid, cfg.Path)
	}
	before := listGrants(ctx, app)
	if before.areComplete() && !force {
		before.print(out)
		fmt.Fprintf(out, "\nThe app %s has all that botmux needs. To scan all the same, add --force.\n", app.AppID)
		return nil
	}
	fmt.Fprintf(out, "The app %s as it is:\n", app.AppID)
	before.print(out)

	confirmed, err := scan(ctx, app, out)
	switch {
	case ctx.Err() != nil:
		return errors.New("the repair was interrupted: run `botmux setup --repair` to finish it")
	case err != nil:
		return fmt.Errorf("%w: run `botmux setup --repair` again", err)
	case confirmed.AppID != app.AppID:
		return fmt.Errorf("the scan gave the app %[1]s and not %[2]s, so %[3]s was left as it is.\n"+
			"Scan as an owner of %[2]s, or add what it lacks in the developer console; %[1]s can be deleted there if it is new.\n"+
			"To move to %[1]s instead, run `botmux setup --app-id %[1]s`", confirmed.AppID, app.AppID, cfg.Path)
	}
	var secretErr error
	if confirmed.AppSecret != app.AppSecret {
		secretErr = replaceSecret(cfg, confirmed.AppSecret, out)
		app.AppSecret = confirmed.AppSecret
	}

	after := listGrants(ctx, app)
	fmt.Fprintf(out, "The app %s now:\n", app.AppID)
	after.print(out)
	if after.lackSomething() {
		return errors.Join(secretErr, errors.New("the app still lacks what is marked above. "+
			"If it waits for an administrator's approval, `botmux doctor` shows when that has come. "+
			"Otherwise add it in the developer console, and publish a new version"))
	}
	if secretErr == nil {
		fmt.Fprintln(out, "\nNext: `botmux selftest lark` tries it all.")
	}
	return secretErr
}

// grants are an app's scopes, and its events and callbacks.
type grants struct{ scopes, subscriptions lark.Grants }

func listGrants(ctx context.Context, app config.Lark) grants {
	client := newClient(app)
	return grants{scopes: client.Scopes(ctx), subscriptions: client.Subscriptions(ctx)}
}

func (g grants) areComplete() bool { return g.scopes.Err() == nil && g.subscriptions.Err() == nil }

func (g grants) lackSomething() bool { return len(g.scopes.Missing)+len(g.subscriptions.Missing) > 0 }

func (g grants) print(out io.Writer) {
	for _, kind := range []lark.Grants{g.scopes, g.subscriptions} {
		if kind.Unlisted != nil {
			fmt.Fprintf(out, "  ?        %v\n", kind.Err())
		}
		for _, need := range kind.Granted {
			fmt.Fprintf(out, "  granted  %s\n", need.Name)
		}
		for _, need := range kind.Missing {
			fmt.Fprintf(out, "  MISSING  %s, for %s\n", need.Name, need.For)
		}
	}
}

// replaceSecret puts the app's new secret where the old one was. If it cannot, its error says how to do that by hand.
func replaceSecret(cfg config.Config, secret string, out io.Writer) error {
	const changed = "the app has a new secret, and the old one may stop working: copy it from the app's Credentials page to"
	if os.Getenv(config.EnvSecret) != "" {
		return fmt.Errorf("%s %s, then restart botmux; for a service, by `botmux service install`", changed, config.EnvSecret)
	}
	if err := rewriteSecret(cfg.Path, cfg.Lark.AppSecret, secret); err != nil {
		return fmt.Errorf("%s lark.app_secret in %s, then restart botmux (%w)", changed, cfg.Path, err)
	}
	fmt.Fprintf(out, "The app has a new secret, which is now in %s. Restart botmux if it is running.\n\n", cfg.Path)
	return nil
}

// rewriteSecret edits the file as text, so that its comments and its layout stay.
func rewriteSecret(path, old, secret string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for at := range len(text) { // The old secret may also stand in a comment, or be part of another value.
		if !bytes.HasPrefix(text[at:], []byte(old)) {
			continue
		}
		edited := bytes.Join([][]byte{text[:at], text[at+len(old):]}, []byte(secret))
		var read file
		if err := toml.Unmarshal(edited, &read); err == nil && strings.TrimSpace(read.Lark.AppSecret) == secret {
			return saveConfig(path, edited)
		}
	}
	return errors.New("the old one was not found there")
}
