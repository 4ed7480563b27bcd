package larksim

// Lark's error codes for the app and its connection.
const (
	codeInternal           = 2200
	codeBadAppID           = 10003
	codeBadAppSecret       = 10014
	codeAppRateLimit       = 99991400
	codeBadToken           = 99991663
	codeScopeMissing       = 99991672
	codeBadField           = 99992402
	codeSocketCredentials  = 1000040345
	codeTooManyConnections = 1000040350
	codeWrongBrand         = 1000040351
)

// Lark's error codes for messages and reactions.
const (
	codeBadParameter   = 230001
	codeNotInChat      = 230002
	codeRecalled       = 230011
	codeNoThread       = 230019
	codeChatRateLimit  = 230020
	codeTooLong        = 230025
	codeNotPermitted   = 230027
	codeAudit          = 230028
	codeTooOldToPatch  = 230031
	codeBadCard        = 230099
	codeDeleted        = 230110
	codeBadEmoji       = 231001
	codeNothingToReact = 231003
	codeBadReaction    = 231011
)

// Lark's error codes for files.
const (
	codeBadUpload      = 234001
	codeNoSuchFile     = 234003
	codeUploadTooBig   = 234006
	codeUploadEmpty    = 234010
	codeNotAnImage     = 234011
	codeDownloadTooBig = 234037
	codeNoDownloads    = 234043
)

// The codes in the message of a codeBadCard, which say what is wrong with the card.
const (
	cardOverLimit      = 11310
	cardBadPerson      = 100290
	cardBadName        = 200530
	cardBadImage       = 200570
	cardMalformed      = 200621
	cardObsoleteTag    = 200861
	cardNoSubmitButton = 300123
	cardBadElementID   = 300301
	cardNotShared      = 300302
)
