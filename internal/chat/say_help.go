package chat

// The list of commands.
const (
	SayHelpTitle  Say = "help_title"
	SayHelpBody   Say = "help_body"
	SayHelpMore   Say = "help_more"
	SayHelpRest   Say = "help_rest"
	SayHelpFleet  Say = "help_fleet"
	SayHelpOwners Say = "help_owners"
)
