package hook

import (
	"encoding/json"
	"fmt"
)

// refuseDurable is a hook's command that blocks a call with "durable":true, and tells the model why.
// It needs no daemon, so it holds while that is down.
const refuseDurable = `grep -Eq '"durable": *"?true' || exit 0; ` +
	`echo 'Other conversations share this directory, and any of them would run a durable task. ` +
	`Schedule it again with durable set to false, and tell the user that it runs only while this session does.' >&2; ` +
	`exit 2`

// refuseDurableTasks keeps Claude's scheduled tasks in its own session. A durable one is saved in the working
// directory, where another conversation's Claude would take it up, read its prompt and ask its own thread for permissions.
func refuseDurableTasks(settings *object) error {
	const event, timeoutSeconds = "PreToolUse", 5
	var events object
	if err := settings.get("hooks", &events); err != nil {
		return err
	}
	var groups []json.RawMessage
	if err := events.get(event, &groups); err != nil {
		return fmt.Errorf("hooks: %w", err)
	}
	hook := commandHook{Type: "command", Command: refuseDurable, TimeoutSeconds: timeoutSeconds}
	ours, err := marshal(hookGroup{Matcher: "CronCreate", Hooks: []commandHook{hook}})
	if err != nil {
		return err
	}
	if err := events.set(event, append(groups, ours)); err != nil {
		return err
	}
	return settings.set("hooks", events)
}
