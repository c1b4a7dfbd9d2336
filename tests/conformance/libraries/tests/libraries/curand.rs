//! cuRAND's and hipRAND's device API.

cases![];
