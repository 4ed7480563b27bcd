package chat

// Messages that did not reach the agent.
const (
	SayUnconfirmed    Say = "unconfirmed"
	SayWithdrawn      Say = "withdrawn"
	SayBlocked        Say = "blocked"
	SayLost           Say = "lost"
	SayLostForGood    Say = "lost_for_good"
	SayTooOld         Say = "too_old"
	SayOvertaken      Say = "overtaken"
	SayRecalled       Say = "recalled"
	SayTooLong        Say = "too_long"
	SayTooManyWaiting Say = "too_many_waiting"
	SayUnsupported    Say = "unsupported"
	SayUnread         Say = "unread"
	SayAsFile         Say = "as_file"
	SayEmpty          Say = "empty"
	SayMislaid        Say = "mislaid"
	SayRecallTooLate  Say = "recall_too_late"
	SayStopWithdrew   Say = "stop_withdrew"
	SaySendAgain      Say = "send_again"
)

// The kinds of message that cannot be read.
const (
	SayKindAudio    Say = "kind_audio"
	SayKindVideo    Say = "kind_video"
	SayKindSticker  Say = "kind_sticker"
	SayKindFolder   Say = "kind_folder"
	SayKindCard     Say = "kind_card"
	SayKindLocation Say = "kind_location"
	SayKindContact  Say = "kind_contact"
	SayKindMessage  Say = "kind_message"
)

// EarlierMessage stands among what could not be read for a message that Lark did not serve.
const EarlierMessage = "an earlier message"

var unreadableKinds = map[string]Say{
	"audio": SayKindAudio, "media": SayKindVideo, "sticker": SayKindSticker, "folder": SayKindFolder, "card": SayKindCard,
	"location": SayKindLocation, "share_user": SayKindContact, "share_chat": SayKindContact, EarlierMessage: SayKindMessage,
}

// Unreadable lists what could not be read: Lark's kinds of message in the reader's language, and the names of files as they are.
func Unreadable(names []string) Arg {
	const mostShown = 20
	var args []Arg
	for _, name := range names[:min(len(names), mostShown)] {
		if kind, isKind := unreadableKinds[name]; isKind {
			args = append(args, Arg{Phrase: kind.With()})
		} else {
			args = append(args, Text(name))
		}
	}
	return Series(args...)
}
