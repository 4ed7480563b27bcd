package lark

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// ErrScopes means that the tenant has not granted all that botmux needs.
var ErrScopes = errors.New("the app lacks scopes")

// CheckScopes returns an error that tells the operator which scopes are missing, if any are.
func (c *Client) CheckScopes(ctx context.Context) error {
	missing, err := c.MissingScopes(ctx)
	if err != nil {
		return fmt.Errorf("the app's scopes cannot be listed, so compare them with docs/lark-setup.md: %w", err)
	}
	var names []string
	for _, scope := range missing {
		names = append(names, fmt.Sprintf("%s (for %s)", scope.Name, scope.For))
	}
	if names != nil {
		return fmt.Errorf("%w: %s: %s", ErrScopes, strings.Join(names, "; "), fixScope)
	}
	return nil
}
