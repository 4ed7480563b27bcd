package rollout

import "strings"

// tagPrefix opens the ClientID of each prompt that came from the chat.
const tagPrefix = "lark:"

// NoteClient is the client id of the words that come with a denial. They are in no message of the chat's, nor from the desk.
const NoteClient ClientID = "botmux-note"

// ClientWithTag is the name under which botmux sends the input that has an agent.Input.Tag.
func ClientWithTag(tag string) ClientID { return ClientID(tagPrefix + tag) }

// Tag undoes ClientWithTag. It is empty for a prompt that did not come from the chat.
func (id ClientID) Tag() string {
	tag, isOurs := strings.CutPrefix(string(id), tagPrefix)
	if !isOurs {
		return ""
	}
	return tag
}
