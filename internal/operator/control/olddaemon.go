package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// firstReleaseStatus asks in the first release's lines of JSON.
// After an upgrade, a daemon of that release runs until someone restarts it.
func (c Client) firstReleaseStatus(ctx context.Context) (Status, error) {
	conn, err := c.dial(ctx, "", "")
	if err != nil {
		return Status{}, err
	}
	defer conn.Close() //nolint:errcheck // the answer has been read
	stopWatching := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stopWatching()

	if _, err := fmt.Fprintln(conn, "{}"); err != nil {
		return Status{}, err
	}
	var response oldResponse
	if err := json.NewDecoder(conn).Decode(&response); err != nil {
		return Status{}, err
	}
	if response.Error != "" {
		return Status{}, errors.New(response.Error)
	}
	return response.Status, nil
}
