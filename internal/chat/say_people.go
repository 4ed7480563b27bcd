package chat

// People, and what they may do.
const (
	SayStranger    Say = "stranger"
	SayOwnersOnly  Say = "owners_only"
	SayUsagePerson Say = "usage_person"
	SayAllowed     Say = "allowed"
	SayRevoked     Say = "revoked"
	SayStillListed Say = "still_listed"

	SayPleaseAnswer       Say = "please_answer"
	SayAskedAdministrator Say = "asked_administrator"
	SayCopyOfPrivate      Say = "copy_of_private"
	SayCopyOfGroup        Say = "copy_of_group"
	SayNoNames            Say = "no_names"
)
