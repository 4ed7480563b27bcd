package chat

// The list of commands.
const (
	SayHelpTitle  Say = "help_title"
	SayHelpBody   Say = "help_body"
	SayHelpOwners Say = "help_owners"
)
