/** The page as one script, for offline copies: they have no address to load a part from. */

import "./chrome/dialogs";
import "./main";
