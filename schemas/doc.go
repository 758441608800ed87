// Package schemas is assent's vocabulary: the events that make up a conversation, the state
// they fold into, the payloads of workflows and activities, tool arguments, and error codes.
// It does no I/O.
//
// The JSON form of these types is the stored format. See [Format].
package schemas

// Format is the version of what assent stores in Temporal history. Every run is stamped with it.
const Format = 1
