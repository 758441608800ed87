package schemas

// Fixed limits. Together they keep every payload under Temporal's 2 MiB.
const (
	// MaxMessageBytes limits one user message.
	MaxMessageBytes = 32 << 10
	// MaxNameBytes limits a tenant, a user id, a conversation key and an input id.
	MaxNameBytes = 256
	// MaxProfileBytes limits the keys and values of a profile, together.
	MaxProfileBytes = 4 << 10
	// MaxQueuedMessages limits the messages that wait behind a running turn.
	MaxQueuedMessages = 20
	// MaxQueuedBytes limits them together, as JSON.
	MaxQueuedBytes = 768 << 10
	// MaxAnswerBytes limits one model answer with its calls, as JSON.
	MaxAnswerBytes = 256 << 10
	// MaxArgumentBytes limits the arguments of one call.
	MaxArgumentBytes = 32 << 10
	// MaxResultBytes limits the results of one step's reads, which share it equally.
	MaxResultBytes = 256 << 10
	// MaxWriteResultBytes limits the result of a write.
	MaxWriteResultBytes = 16 << 10
	// MaxSummaryBytes limits the summary of a proposal, a receipt's text and an error's message.
	MaxSummaryBytes = 8 << 10
	// MaxSettingsBytes limits an agent's prompt and tool schemas together, as JSON.
	MaxSettingsBytes = 256 << 10
	// MaxTranscriptBytes is the size past which the oldest messages leave the model's view even
	// if no summary of them could be made.
	MaxTranscriptBytes = 512 << 10
	// MaxTags limits the tags of one call.
	MaxTags = 8
	// RememberedInputs is how many input ids a conversation keeps in order to drop repeats.
	RememberedInputs = 512
)
