package chat

// Where a conversation works.
const (
	SayStarted      Say = "started"
	SayMoved        Say = "moved"
	SayUsageCd      Say = "usage_cd"
	SayNoDir        Say = "no_dir"
	SayOutside      Say = "outside"
	SayDirGone      Say = "dir_gone"
	SayDirForbidden Say = "dir_forbidden"
)
