package chat

// The changes and the files of a conversation's directory.
const (
	SayChangesTitle    Say = "changes_title"
	SayNoChanges       Say = "no_changes"
	SayChangedFile     Say = "changed_file"
	SayChangedPrivate  Say = "changed_private"
	SayPatchAsFile     Say = "patch_as_file"
	SayPatchTooLarge   Say = "patch_too_large"
	SayChangesTooLarge Say = "changes_too_large"
	SayNoRepository    Say = "no_repository"
	SayUsageGet        Say = "usage_get"
	SayNoSuchFile      Say = "no_such_file"
	SayFileOutside     Say = "file_outside"
	SayFilePrivate     Say = "file_private"
	SayFileNotSendable Say = "file_not_sendable"
	SayCouldNotRead    Say = "could_not_read"
)
