package chat

// People, and what they may do.
const (
	SayStranger    Say = "stranger"
	SayOwnersOnly  Say = "owners_only"
	SayUsagePerson Say = "usage_person"
	SayAllowed     Say = "allowed"
	SayRevoked     Say = "revoked"
	SayStillListed Say = "still_listed"
)
