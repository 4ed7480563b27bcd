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
	SayOrAProject   Say = "or_a_project"

	SayStartedIn      Say = "started_in"
	SayReplyOrMove    Say = "reply_or_move"
	SayNoSuchPlace    Say = "no_such_place"
	SayTakenAsPrompt  Say = "taken_as_prompt"
	SayDidYouMean     Say = "did_you_mean"
	SaySharedCheckout Say = "shared_checkout"

	SayOwnWorktree    Say = "own_worktree"
	SayNoWorktreeHere Say = "no_worktree_here"
	SayWorktreeFailed Say = "worktree_failed"
	SayOneWorktree    Say = "one_worktree"
	SayKeptUnsaved    Say = "kept_unsaved"
	SayKeptUnmerged   Say = "kept_unmerged"
	SayKeptUnchecked  Say = "kept_unchecked"

	SayProjectIs      Say = "project_is"
	SayProjectIsNone  Say = "project_is_none"
	SayProjectBound   Say = "project_bound"
	SayProjectUnbound Say = "project_unbound"
	SayUnbindProject  Say = "unbind_project"
	SayUnknownProject Say = "unknown_project"
	SayNoProjects     Say = "no_projects"
	SayProjectGone    Say = "project_gone"
)
