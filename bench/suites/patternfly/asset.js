// Stands in for every style sheet and image.
module.exports = {};
